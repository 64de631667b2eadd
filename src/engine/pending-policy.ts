// An event's part in a loosened policy: remembering the base, offering acceptance, and saying what waits.

import { recordPolicyPrompt } from '../../modules/self-protect/policy-prompt.ts';
import { activeOverrides } from '../project/active-overrides.ts';
import { describePolicyChange, unacceptedChangesProblem } from '../project/policy/unaccepted-changes.ts';
import type { Project } from '../project/project.ts';
import { formatProblem } from '../shared/problem.ts';
import type { GateContext } from './context.ts';
import type { Verdict } from './gate.ts';
import { shouldShowNoticeOnce } from './notice-once.ts';

/** For a refusal that the policy as it is written would not have made. */
export const pendingPolicyNotice = ({ unacceptedChanges: waiting }: Project): string =>
  `[strut] ${formatProblem(unacceptedChangesProblem(waiting.map(describePolicyChange)))}`;

/** Resolves to what the person should be told: once in a session for each change, when it is also logged. */
export async function trackPendingPolicy(
  { event, project, effects }: GateContext,
  verdict: Verdict,
): Promise<string[]> {
  const { root, loadedPolicy: loaded, unacceptedChanges: waiting } = project;
  // Where this fails, the next event compares the policy again, and the log reports what is wrong with the disk.
  await loaded.saveComparison?.().catch(() => {});
  const isAsked = verdict.findings.some((it) => it.gate === 'self-protect' && it.mode === 'block' && it.root === root);
  if (verdict.decision === 'ask' && isAsked) await recordPolicyPrompt(project, effects, event);
  if (!waiting.length || activeOverrides(project).off === 'everywhere') return [];

  const key = `${root} ${waiting.map(({ digest }) => digest)}`;
  if (event.sender === 'git' || !shouldShowNoticeOnce(project, event, 'policy', key)) return [];
  const summary = `waiting for a person: ${waiting.map(describePolicyChange).join(', ')}`;
  await project.audit({ kind: 'policy', session: event.session, summary, once: `waiting ${event.session} ${key}` });
  return [pendingPolicyNotice(project)];
}
