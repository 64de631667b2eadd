// A policy change that loosens the gates is pending until a person accepts it. This tells the session so.

import { activeOverrides } from '../project/active-overrides.ts';
import { NON_GATE_IDS } from '../project/policy/custom-rules.ts';
import { describePolicyChange, unacceptedChangesProblem } from '../project/policy/unaccepted-changes.ts';
import type { Project } from '../project/project.ts';
import { formatProblem } from '../shared/problem.ts';
import { withPolicy } from './context.ts';
import { loadProjectGates } from './custom-gates/project-gates.ts';
import type { GateContext, GateDefinition, Verdict } from './gate.ts';
import { shouldShowNoticeOnce } from './notice-once.ts';
import { runGate, severityOf } from './run-gates.ts';

export const pendingPolicyNotice = ({ unacceptedChanges }: Project): string =>
  `[strut] ${formatProblem(unacceptedChangesProblem(unacceptedChanges.map(describePolicyChange)))}`;

/** Whether a gate that found something would be milder once the pending changes were accepted. */
export async function pendingPolicyWouldHelp(
  context: GateContext,
  builtIn: readonly GateDefinition[],
  verdict: Verdict,
): Promise<boolean> {
  const { root, loadedPolicy } = context.project;
  const written = loadedPolicy.unaccepted?.written.policy;
  const found = verdict.findings.filter((finding) => finding.root === root && !NON_GATE_IDS.includes(finding.gate));
  if (!written || !found.length) return false;
  const asWritten = withPolicy(context, written);
  const gates = await loadProjectGates(asWritten.project, builtIn);
  for (const id of new Set(found.map(({ gate }) => gate))) {
    const gate = gates.find((it) => it.id === id);
    const left = gate ? await runGate(gate, asWritten, { ...verdict, findings: [] }) : [];
    if (severityOf(left) < severityOf(found.filter((finding) => finding.gate === id))) return true;
  }
  return false;
}

/** Saves the comparison with the base's policy. Once in a session for each pending change, logs it and gives a notice. */
export async function trackPendingPolicy({ event, project }: GateContext): Promise<string[]> {
  const { root, loadedPolicy, unacceptedChanges: pending } = project;
  // If this fails, the next event compares again, and the audit log reports what is wrong with the disk.
  await loadedPolicy.saveComparison?.().catch(() => {});
  if (!pending.length || activeOverrides(project).off === 'everywhere') return [];

  const key = `${root} ${pending.map(({ digest }) => digest)}`;
  if (event.sender === 'git' || !shouldShowNoticeOnce(project, event, 'policy', key)) return [];
  const summary = `waiting for a person: ${pending.map(describePolicyChange).join(', ')}`;
  await project.audit({ kind: 'policy', session: event.session, summary, once: `waiting ${event.session} ${key}` });
  return [pendingPolicyNotice(project)];
}
