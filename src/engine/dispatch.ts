import { NeedsOwnProcess } from '../base/caller.ts';
import { realLocation } from '../base/files.ts';
import { lazy, remember } from '../base/lazy.ts';
import { bucketOf } from '../claims/fleet/bucket-name.ts';
import type { Effect } from '../effects/effect.ts';
import { effectsOf } from '../effects/effects-of.ts';
import { NO_GATES } from '../policy/rules.ts';
import type { Project } from '../project/project.ts';
import { standingOf, waiverFor } from '../project/standing.ts';
import type { Workspace } from '../project/workspace.ts';
import { GitFailure } from '../repo/git/git-failure.ts';
import { takeOffer } from '../self-protect/policy-prompt.ts';
import { causeOf, LockHeld } from '../store/unavailable.ts';
import type { Finding, GateFinding, Module, Verdict } from './api.ts';
import { brokenGate, brokenModule, brokenPolicy } from './breakage.ts';
import { type Facts, factsOf } from './context.ts';
import type { HookEvent } from './event.ts';
import { answersToGlobal, seatOf } from './seats.ts';
import { withSecondNet } from './second-net.ts';
import { trialChanges } from './trial-changes.ts';
import { hasNobodyToAsk, unasked } from './unasked.ts';
import { type Gate, gatesOf } from './user-gates/gates.ts';
import { skippedNotice } from './user-gates/skipped.ts';
import { followPolicy, waitingLine } from './waiting-policy.ts';

/** Takes work that may follow the reply. */
export type Later = (work: () => Promise<string[]>) => void;

/** One project's part in an event, and the gates that it has. */
interface Bench {
  facts: Facts;
  gates: readonly Gate[];
}

export interface Judgement {
  verdict: Verdict;
  effects: Effect[];
  /** Lets modules act on the event, now that it is known to be real. Resolves to what went wrong, if anything. */
  settle(later?: Later): Promise<string[]>;
}

/**
 * Runs `modules` and each project's own gates on an event, each as `adapt` leaves it. It changes nothing until `settle`
 * is called.
 */
export async function dispatch(
  event: HookEvent,
  workspace: Workspace,
  modules: readonly Module[],
  adapt?: (gate: Gate) => Gate,
): Promise<Judgement> {
  if (event.name.startsWith('PostToolUse')) await takeOffer(workspace, event);
  const setting = { ...workspace.caller, cwd: event.cwd, worktreeAt: (path: string) => workspace.worktreeAt(path) };
  const effects = (await Promise.all((event.tool?.actions ?? []).map((action) => effectsOf(action, setting)))).flat();
  const scopes = await byProject(event, effects, workspace);
  const verdict: Verdict = { decision: 'pass', findings: [], waived: [], notes: [], timings: {} };
  const benches: Bench[] = [];
  for (const facts of scopes) {
    const gates = await gatesOf(facts.project, modules);
    benches.push({ facts, gates: adapt ? gates.map(adapt) : gates });
  }
  for (const { facts, gates } of benches) {
    await judge(facts, gates, verdict);
    if (await isLiftedAsWritten(facts, modules, verdict)) verdict.notes.push(waitingLine(facts.project));
  }
  if (hasNobodyToAsk(event, workspace.caller.env)) verdict.findings = verdict.findings.map(unasked);
  verdict.decision = decide(verdict.findings);
  const again = (trial: HookEvent) => dispatch(trial, workspace, modules, adapt);
  const settleAll = async (later?: Later) => {
    // A fleet's work is handed back to the caller, which is too late once it has its reply.
    const mayWait =
      later &&
      event.name === 'PreToolUse' &&
      verdict.decision === 'pass' &&
      !scopes.some(({ project }) => bucketOf(project));
    const isLate = ({ late }: Gate) => Boolean(mayWait && late);
    if (modules.some(isLate)) later?.(() => settle(benches, isLate, verdict, again));
    const notices = benches.flatMap(({ facts, gates }) => skippedNotice(facts, gates) ?? []);
    for (const facts of scopes) {
      const said = await followPolicy(facts, verdict).catch((error) => [causeOf(error, workspace.store.dir)]);
      notices.push(...said);
    }
    verdict.notes.push(...notices.filter((notice) => !verdict.notes.includes(notice)));
    // A call that is held up gives the cause itself.
    const faults = event.name === 'PreToolUse' ? [] : (verdict.faults ?? []);
    return [...notices, ...faults, ...(await settle(benches, (gate) => !isLate(gate), verdict, again))];
  };
  const judgement = { verdict, effects, settle: settleAll };
  return withSecondNet(judgement, scopes, again);
}

/** Each path answers to the project that really holds it. An event without paths belongs to its folder's. */
async function byProject(event: HookEvent, effects: Effect[], workspace: Workspace): Promise<Facts[]> {
  const grouped = new Map<Project, Effect[]>();
  for (const effect of effects) remember(grouped, await workspace.projectAt(effect.path), () => []).push(effect);
  if (!grouped.size) grouped.set(await workspace.projectAt(realLocation(event.cwd)), []);
  return [...grouped].map(([project, own]) => factsOf(event, project, own, effects));
}

function enlist(modules: readonly Module[], { event, project }: Facts): Module[] {
  const { off } = standingOf(project);
  return modules.filter(
    ({ on, guard }) => (on === 'every event' || on.includes(event.name)) && (!off || (guard && off === 'here')),
  );
}

/** Adds one project's findings to the verdict. */
async function judge(real: Facts, modules: readonly Module[], verdict: Verdict): Promise<void> {
  const { findings, waived, timings } = verdict;
  const { event, project, effects, allEffects } = real;
  const { root, loaded } = project;
  if (loaded.broken && !standingOf(project).off) {
    findings.push(
      ...brokenPolicy(real).map((found): GateFinding => ({ ...found, gate: 'policy', mode: 'block', root })),
    );
  }
  // With its policy unread, strut cannot tell which gates this project has turned off.
  const sitting = enlist(modules, real).filter(({ check, guard }) => check && (guard || !loaded.broken));
  const global = lazy(() => factsOf(event, project.under(project.vettedPolicy), effects, allEffects));
  let facts = real;
  for (const module of sitting) {
    const alsoGlobal = await answersToGlobal(module, project);
    if (!alsoGlobal && !seatOf(module, project.policy)) continue;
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
    if (assumed.length) facts = factsOf(event, project, [...assumed, ...facts.effects], allEffects);
  }
}

/** Whether a gate that found something would find less, if the loosenings that wait were accepted. */
async function isLiftedAsWritten(facts: Facts, modules: readonly Module[], verdict: Verdict): Promise<boolean> {
  const { event, project, effects, allEffects } = facts;
  const written = project.loaded.held?.written.policy;
  const found = written ? verdict.findings.filter(({ root }) => root === project.root) : [];
  if (!written || !found.length) return false;
  const asWritten = factsOf(event, project.under(written), effects, allEffects);
  const gates = await gatesOf(asWritten.project, modules);
  for (const id of new Set(found.map(({ gate }) => gate).filter((gate) => !NO_GATES.includes(gate)))) {
    const module = gates.find((gate) => gate.id === id);
    const left = module ? await consult(module, asWritten, { ...verdict, findings: [] }) : [];
    if (weightOf(left) < weightOf(found.filter(({ gate }) => gate === id))) return true;
  }
  return false;
}

/** What one module finds under the policy of `facts`. A failure that the verdict already reports is not given again. */
async function consult(module: Gate, facts: Facts, verdict: Verdict): Promise<GateFinding[]> {
  const { root, policy } = facts.project;
  const seat = seatOf(module, policy);
  if (!seat) return [];
  let found: Finding[];
  let gate = module.id;
  try {
    found = [(await module.check?.({ ...facts, options: seat.options })) ?? []].flat();
  } catch (error) {
    const git = error instanceof GitFailure ? error : undefined;
    const cause = git?.problem ?? causeOf(error, facts.project.workspace.store.dir);
    const isOwn = !git && module.own?.kind === 'module';
    if (isOwn) verdict.faults = [...new Set([...(verdict.faults ?? []), `[${module.id}] ${cause}`])];
    const isKnown = verdict.findings.some(({ problem, mode }) => mode === 'block' && problem.includes(cause));
    found = isKnown ? [] : (isOwn ? brokenModule : brokenGate)(facts, cause);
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

const weightOf = (found: GateFinding[]): number => ['pass', 'warn', 'ask', 'deny'].indexOf(decide(found));

function stricter(own: GateFinding[], global: GateFinding[]): GateFinding[] {
  return weightOf(global) > weightOf(own) ? global.map((finding) => ({ ...finding, wantsTrust: true })) : own;
}

/** A guard judges paths anywhere, so the waivers of the project that the caller stands in count for it too. */
async function isWaived({ id, guard }: Module, { project, effects }: Facts): Promise<boolean> {
  const entered = effects.flatMap((effect) => (effect.kind === 'switch' ? [effect.branch] : []));
  if (await waiverFor(project, id, entered)) return true;
  const here = await project.workspace.here();
  return Boolean(guard && here !== project && (await waiverFor(here, id, [])));
}

export function decide(findings: GateFinding[]): Verdict['decision'] {
  const blocking = findings.filter(({ mode }) => mode === 'block');
  if (blocking.length) return blocking.every(({ ask }) => ask) ? 'ask' : 'deny';
  return findings.length ? 'warn' : 'pass';
}

async function settle(
  benches: Bench[],
  isDue: (gate: Gate) => boolean,
  verdict: Verdict,
  again: (trial: HookEvent) => Promise<Judgement>,
): Promise<string[]> {
  const failures: string[] = [];
  for (const { facts, gates } of benches) {
    const { project, event } = facts;
    for (const module of enlist(gates, facts).filter((gate) => gate.after && isDue(gate))) {
      try {
        const seat = seatOf(module, (await answersToGlobal(module, project)) ? project.vettedPolicy : project.policy);
        if (!seat) continue;
        await module.after?.({
          ...facts,
          options: seat.options,
          verdict,
          tell: (text) => void (text && verdict.notes.push(text)),
          trials: () => trialChanges(project, again),
          audit: (entry) => project.audit({ session: event.session, ...entry }),
        });
      } catch (error) {
        if (error instanceof NeedsOwnProcess) throw error;
        // A later event does what this one could not. Only a person's prompt, which may resume a run, comes once.
        if (error instanceof LockHeld && !event.prompt?.fromPerson) continue;
        failures.push(`[${module.id}] ${causeOf(error, project.workspace.store.dir)}`);
      }
    }
  }
  return failures;
}
