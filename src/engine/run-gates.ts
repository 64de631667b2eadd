// Runs one project's gates on an event: which of them apply, under which policy, and what a failure or a waiver means.

import { activeOverrides, waiverFor } from '../project/active-overrides.ts';
import { GitFailure } from '../project/repo/git/git-failure.ts';
import { orderExemption } from '../project/repo/order-exemption.ts';
import { explainStoreError } from '../project/store/store-errors.ts';
import { lazy } from '../shared/lazy.ts';
import { createGateContext, withPolicy } from './context.ts';
import { brokenGateFindings, brokenModuleFindings, brokenPolicyFindings } from './fail-closed.ts';
import type { Finding, GateContext, GateDefinition, GateFinding, Verdict } from './gate.ts';
import { mustCheckGlobalPolicy, resolveGateConfig } from './gate-config.ts';

/** The gates that listen to this event, and that `strut off` has not switched off. */
export function selectGates(gates: readonly GateDefinition[], { event, project }: GateContext): GateDefinition[] {
  const { off } = activeOverrides(project);
  return gates.filter(
    ({ on, guard }) => (on === 'every event' || on.includes(event.name)) && (!off || (guard && off === 'here')),
  );
}

/** Adds one project's findings to the verdict. */
export async function runGates(actual: GateContext, gates: readonly GateDefinition[], verdict: Verdict): Promise<void> {
  const { findings, waived, timings } = verdict;
  const { event, project, allEffects } = actual;
  const { root, loadedPolicy } = project;
  if (loadedPolicy.broken && !activeOverrides(project).off) {
    for (const found of brokenPolicyFindings(actual)) findings.push({ ...found, gate: 'policy', mode: 'block', root });
  }
  // With an unreadable policy, strut cannot tell which gates the project has turned off. Only the guards run.
  const selected = selectGates(gates, actual).filter(({ check, guard }) => check && (guard || !loadedPolicy.broken));
  const underGlobalPolicy = lazy(() => withPolicy(actual, project.guardPolicy));
  let context = actual;
  let isExempt = false;
  for (const gate of selected) {
    if (gate.keepsOrder && isExempt) continue;
    const alsoGlobal = await mustCheckGlobalPolicy(gate, project);
    if (!alsoGlobal && !resolveGateConfig(gate, project.policy)) continue;
    const started = performance.now();
    let found = await runGate(gate, context, verdict);
    const globally = alsoGlobal ? await runGate(gate, underGlobalPolicy(), verdict) : [];
    if (severityOf(globally) > severityOf(found)) found = globally.map((finding) => ({ ...finding, wantsTrust: true }));
    timings[gate.id] = (timings[gate.id] ?? 0) + performance.now() - started;
    if (found.length && gate.keepsOrder) {
      // Asked only now, so that a call that passes pays nothing for it. If git fails, the findings stand.
      isExempt = Boolean(await orderExemption(project.checkout ?? project.bareCheckout)?.catch(() => undefined));
      if (isExempt) continue;
    }
    if (found.length && (await isWaived(gate, actual))) {
      waived.push(...found);
      continue;
    }
    findings.push(...found);
    const assumed = found.flatMap(({ assuming, mode }) => (mode === 'block' && assuming) || []);
    if (assumed.length) context = createGateContext(event, project, [...assumed, ...context.effects], allEffects);
  }
}

/** What one gate finds. If it throws, that is a finding too, unless the verdict already reports the same cause. */
export async function runGate(gate: GateDefinition, context: GateContext, verdict: Verdict): Promise<GateFinding[]> {
  const { root, policy, store } = context.project;
  const config = resolveGateConfig(gate, policy);
  if (!config) return [];
  let found: Finding[];
  let { id } = gate;
  try {
    const earlierFindings = verdict.findings.filter((finding) => finding.root === root);
    found = [(await gate.check?.({ ...context, options: config.options, earlierFindings })) ?? []].flat();
  } catch (error) {
    const git = error instanceof GitFailure ? error : undefined;
    const cause = git?.problem ?? explainStoreError(error, store.dir);
    const isModuleError = !git && gate.custom?.kind === 'module';
    if (isModuleError) verdict.moduleErrors = [...new Set([...(verdict.moduleErrors ?? []), `[${id}] ${cause}`])];
    const isReported = verdict.findings.some(({ problem, mode }) => mode === 'block' && problem.includes(cause));
    found = isReported ? [] : (isModuleError ? brokenModuleFindings : brokenGateFindings)(context, cause);
    // The gate that happens to call git first is not at fault, and waiving it would fix nothing.
    if (git) [id, found] = ['git', found.map(() => ({ problem: git.problem, next: git.next }))];
  }
  const source = { gate: id, guard: gate.guard };
  return found.map(({ warn, ...rest }) => ({ ...rest, ...source, mode: warn ? 'warn' : config.mode, root }));
}

/** A guard checks paths anywhere, so a waiver in the project that the caller stands in counts for it too. */
async function isWaived({ id, guard }: GateDefinition, { project, effects }: GateContext): Promise<boolean> {
  const entered = effects.flatMap((effect) => (effect.kind === 'switch' ? [effect.branch] : []));
  if (await waiverFor(project, id, entered)) return true;
  const current = await project.workspace.currentProject();
  return Boolean(guard && current !== project && (await waiverFor(current, id, [])));
}

export function decisionFromFindings(findings: GateFinding[]): Verdict['decision'] {
  const blocking = findings.filter(({ mode }) => mode === 'block');
  if (blocking.length) return blocking.every(({ ask }) => ask) ? 'ask' : 'deny';
  return findings.length ? 'warn' : 'pass';
}

/** Higher for a stricter decision. */
export const severityOf = (findings: GateFinding[]): number =>
  ['pass', 'warn', 'ask', 'deny'].indexOf(decisionFromFindings(findings));
