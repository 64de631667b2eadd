import { acceptPromptedPolicy } from '../../modules/self-protect/policy-prompt.ts';
import type { Effect } from '../effects/effect.ts';
import { effectsOf } from '../effects/effects-of.ts';
import { activeOverrides, waiverFor } from '../project/active-overrides.ts';
import { NON_GATE_IDS } from '../project/policy/custom-rules.ts';
import type { Project, ProjectFinder } from '../project/project.ts';
import { GitFailure } from '../project/repo/git/git-failure.ts';
import { explainStoreError, LockHeld } from '../project/store/store-errors.ts';
import { NeedsCallerProcess } from '../shared/caller.ts';
import { resolveRealPath } from '../shared/files.ts';
import { getOrCompute, lazy } from '../shared/lazy.ts';
import { fleetBucketName } from '../workflow/claims/fleet/bucket-name.ts';
import { cannotPromptUser, convertAskToDeny } from './ask-fallback.ts';
import { createGateContext, type GateContext } from './context.ts';
import { type Gate, loadProjectGates } from './custom-gates/project-gates.ts';
import { untrustedModulesNotice } from './custom-gates/untrusted-notice.ts';
import type { HookEvent } from './event.ts';
import { brokenGateFindings, brokenModuleFindings, brokenPolicyFindings } from './fail-closed.ts';
import type { Finding, GateDefinition, GateFinding, Verdict } from './gate.ts';
import { mustCheckGlobalPolicy, resolveGateConfig } from './gate-config.ts';
import { pendingPolicyNotice, trackPendingPolicy } from './pending-policy.ts';
import { withPostCheck } from './post-check.ts';
import { runChangeProbes } from './probe-changes.ts';

/** Takes work that may follow the reply. */
export type DeferWork = (work: () => Promise<string[]>) => void;

/** One project's part in an event, and the gates that it has. */
interface Bench {
  facts: GateContext;
  gates: readonly Gate[];
}

export interface DispatchResult {
  verdict: Verdict;
  effects: Effect[];
  /** Lets modules act on the event, now that it is known to be real. Resolves to what went wrong, if anything. */
  runAfterHooks(later?: DeferWork): Promise<string[]>;
}

/**
 * Runs `modules` and each project's own gates on an event, each as `adapt` leaves it. It changes nothing until `settle`
 * is called.
 */
export async function dispatch(
  event: HookEvent,
  workspace: ProjectFinder,
  modules: readonly GateDefinition[],
  adapt?: (gate: Gate) => Gate,
): Promise<DispatchResult> {
  if (event.name.startsWith('PostToolUse')) await acceptPromptedPolicy(workspace, event);
  const setting = { ...workspace.caller, cwd: event.cwd, worktreeAt: (path: string) => workspace.worktreeAt(path) };
  const effects = (await Promise.all((event.tool?.actions ?? []).map((action) => effectsOf(action, setting)))).flat();
  const scopes = await byProject(event, effects, workspace);
  const verdict: Verdict = { decision: 'pass', findings: [], waived: [], notes: [], timings: {} };
  const benches: Bench[] = [];
  for (const facts of scopes) {
    const gates = await loadProjectGates(facts.project, modules);
    benches.push({ facts, gates: adapt ? gates.map(adapt) : gates });
  }
  for (const { facts, gates } of benches) {
    await judge(facts, gates, verdict);
    if (await isLiftedAsWritten(facts, modules, verdict)) verdict.notes.push(pendingPolicyNotice(facts.project));
  }
  if (cannotPromptUser(event, workspace.caller.env)) verdict.findings = verdict.findings.map(convertAskToDeny);
  verdict.decision = decisionFromFindings(verdict.findings);
  const again = (trial: HookEvent) => dispatch(trial, workspace, modules, adapt);
  const settleAll = async (later?: DeferWork) => {
    // A fleet's work is handed back to the caller, which is too late once it has its reply.
    const mayWait =
      later &&
      event.name === 'PreToolUse' &&
      verdict.decision === 'pass' &&
      !scopes.some(({ project }) => fleetBucketName(project));
    const isLate = ({ deferAfterHook: late }: Gate) => Boolean(mayWait && late);
    if (modules.some(isLate)) later?.(() => settle(benches, isLate, verdict, again));
    const notices = benches.flatMap(({ facts, gates }) => untrustedModulesNotice(facts, gates) ?? []);
    for (const facts of scopes) {
      const said = await trackPendingPolicy(facts, verdict).catch((error) => [
        explainStoreError(error, workspace.store.dir),
      ]);
      notices.push(...said);
    }
    verdict.notes.push(...notices.filter((notice) => !verdict.notes.includes(notice)));
    // A call that is held up gives the cause itself.
    const faults = event.name === 'PreToolUse' ? [] : (verdict.moduleErrors ?? []);
    return [...notices, ...faults, ...(await settle(benches, (gate) => !isLate(gate), verdict, again))];
  };
  const judgement = { verdict, effects, runAfterHooks: settleAll };
  return withPostCheck(judgement, scopes, again);
}

/** Each path answers to the project that really holds it. An event without paths belongs to its folder's. */
async function byProject(event: HookEvent, effects: Effect[], workspace: ProjectFinder): Promise<GateContext[]> {
  const grouped = new Map<Project, Effect[]>();
  for (const effect of effects) getOrCompute(grouped, await workspace.projectAt(effect.path), () => []).push(effect);
  if (!grouped.size) grouped.set(await workspace.projectAt(resolveRealPath(event.cwd)), []);
  return [...grouped].map(([project, own]) => createGateContext(event, project, own, effects));
}

function enlist(modules: readonly GateDefinition[], { event, project }: GateContext): GateDefinition[] {
  const { off } = activeOverrides(project);
  return modules.filter(
    ({ on, guard }) => (on === 'every event' || on.includes(event.name)) && (!off || (guard && off === 'here')),
  );
}

/** Adds one project's findings to the verdict. */
async function judge(real: GateContext, modules: readonly GateDefinition[], verdict: Verdict): Promise<void> {
  const { findings, waived, timings } = verdict;
  const { event, project, effects, allEffects } = real;
  const { root, loadedPolicy: loaded } = project;
  if (loaded.broken && !activeOverrides(project).off) {
    findings.push(
      ...brokenPolicyFindings(real).map((found): GateFinding => ({ ...found, gate: 'policy', mode: 'block', root })),
    );
  }
  // With its policy unread, strut cannot tell which gates this project has turned off.
  const sitting = enlist(modules, real).filter(({ check, guard }) => check && (guard || !loaded.broken));
  const global = lazy(() => createGateContext(event, project.withPolicy(project.guardPolicy), effects, allEffects));
  let facts = real;
  for (const module of sitting) {
    const alsoGlobal = await mustCheckGlobalPolicy(module, project);
    if (!alsoGlobal && !resolveGateConfig(module, project.policy)) continue;
    const started = performance.now();
    let found = await consult(module, facts, verdict);
    if (alsoGlobal) found = stricter(found, await consult(module, global(), verdict));
    timings[module.id] = (timings[module.id] ?? 0) + performance.now() - started;
    if (found.length && (await isWaived(module, real))) {
      waived.push(...found);
      continue;
    }
    findings.push(...found);
    const assumed = found.flatMap(({ assuming, mode }) => (mode === 'block' && assuming) || []);
    if (assumed.length) facts = createGateContext(event, project, [...assumed, ...facts.effects], allEffects);
  }
}

/** Whether a gate that found something would find less, if the loosenings that wait were accepted. */
async function isLiftedAsWritten(
  facts: GateContext,
  modules: readonly GateDefinition[],
  verdict: Verdict,
): Promise<boolean> {
  const { event, project, effects, allEffects } = facts;
  const written = project.loadedPolicy.unaccepted?.written.policy;
  const found = written ? verdict.findings.filter(({ root }) => root === project.root) : [];
  if (!written || !found.length) return false;
  const asWritten = createGateContext(event, project.withPolicy(written), effects, allEffects);
  const gates = await loadProjectGates(asWritten.project, modules);
  for (const id of new Set(found.map(({ gate }) => gate).filter((gate) => !NON_GATE_IDS.includes(gate)))) {
    const module = gates.find((gate) => gate.id === id);
    const left = module ? await consult(module, asWritten, { ...verdict, findings: [] }) : [];
    if (weightOf(left) < weightOf(found.filter(({ gate }) => gate === id))) return true;
  }
  return false;
}

/** What one module finds under the policy of `facts`. A failure that the verdict already reports is not given again. */
async function consult(module: Gate, facts: GateContext, verdict: Verdict): Promise<GateFinding[]> {
  const { root, policy } = facts.project;
  const seat = resolveGateConfig(module, policy);
  if (!seat) return [];
  let found: Finding[];
  let gate = module.id;
  try {
    found = [(await module.check?.({ ...facts, options: seat.options })) ?? []].flat();
  } catch (error) {
    const git = error instanceof GitFailure ? error : undefined;
    const cause = git?.problem ?? explainStoreError(error, facts.project.store.dir);
    const isOwn = !git && module.custom?.kind === 'module';
    if (isOwn) verdict.moduleErrors = [...new Set([...(verdict.moduleErrors ?? []), `[${module.id}] ${cause}`])];
    const isKnown = verdict.findings.some(({ problem, mode }) => mode === 'block' && problem.includes(cause));
    found = isKnown ? [] : (isOwn ? brokenModuleFindings : brokenGateFindings)(facts, cause);
    // Whichever gate asks git first is not at fault, and waiving it would mend nothing.
    if (git) [gate, found] = ['git', found.map(() => ({ problem: git.problem, next: git.next }))];
  }
  return found.map(({ warn, ...rest }) => ({
    ...rest,
    gate,
    guard: module.guard,
    mode: warn ? 'warn' : seat.mode,
    root,
  }));
}

const weightOf = (found: GateFinding[]): number => ['pass', 'warn', 'ask', 'deny'].indexOf(decisionFromFindings(found));

function stricter(own: GateFinding[], global: GateFinding[]): GateFinding[] {
  return weightOf(global) > weightOf(own) ? global.map((finding) => ({ ...finding, wantsTrust: true })) : own;
}

/** A guard judges paths anywhere, so the waivers of the project that the caller stands in count for it too. */
async function isWaived({ id, guard }: GateDefinition, { project, effects }: GateContext): Promise<boolean> {
  const entered = effects.flatMap((effect) => (effect.kind === 'switch' ? [effect.branch] : []));
  if (await waiverFor(project, id, entered)) return true;
  const here = await project.workspace.currentProject();
  return Boolean(guard && here !== project && (await waiverFor(here, id, [])));
}

export function decisionFromFindings(findings: GateFinding[]): Verdict['decision'] {
  const blocking = findings.filter(({ mode }) => mode === 'block');
  if (blocking.length) return blocking.every(({ ask }) => ask) ? 'ask' : 'deny';
  return findings.length ? 'warn' : 'pass';
}

async function settle(
  benches: Bench[],
  isDue: (gate: Gate) => boolean,
  verdict: Verdict,
  again: (trial: HookEvent) => Promise<DispatchResult>,
): Promise<string[]> {
  const failures: string[] = [];
  for (const { facts, gates } of benches) {
    const { project, event } = facts;
    for (const module of enlist(gates, facts).filter((gate) => gate.after && isDue(gate))) {
      try {
        const seat = resolveGateConfig(
          module,
          (await mustCheckGlobalPolicy(module, project)) ? project.guardPolicy : project.policy,
        );
        if (!seat) continue;
        await module.after?.({
          ...facts,
          options: seat.options,
          verdict,
          tell: (text) => void (text && verdict.notes.push(text)),
          probeChanges: () => runChangeProbes(project, again),
          audit: (entry) => project.audit({ session: event.session, ...entry }),
        });
      } catch (error) {
        if (error instanceof NeedsCallerProcess) throw error;
        // A later event does what this one could not. Only a person's prompt, which may resume a run, comes once.
        if (error instanceof LockHeld && !event.prompt?.fromPerson) continue;
        failures.push(`[${module.id}] ${explainStoreError(error, project.store.dir)}`);
      }
    }
  }
  return failures;
}
