import { messageOf } from '../base/errors.ts';
import { realLocation } from '../base/files.ts';
import { remember } from '../base/lazy.ts';
import type { Effect } from '../effects/effect.ts';
import { effectsOf } from '../effects/effects-of.ts';
import type { Mode } from '../policy/policy.ts';
import type { Project } from '../project/project.ts';
import type { Workspace } from '../project/workspace.ts';
import type { Finding, GateFinding, Module, Verdict } from './api.ts';
import { brokenGate, brokenPolicy } from './breakage.ts';
import { type Facts, factsOf } from './context.ts';
import type { HookEvent } from './event.ts';
import { withSecondNet } from './second-net.ts';

export interface Judgement {
  verdict: Verdict;
  effects: Effect[];
  /** Lets modules act on the event, now that it is known to be real. Resolves to what went wrong, if anything. */
  settle(): Promise<string[]>;
}

interface Enlisted {
  module: Module;
  mode: Exclude<Mode, 'off'>;
  options: unknown;
}

/** Runs every module on an event. It changes nothing until `settle` is called. */
export async function dispatch(event: HookEvent, workspace: Workspace, modules: readonly Module[]): Promise<Judgement> {
  const setting = { ...workspace.caller, cwd: event.cwd, worktreeAt: (path: string) => workspace.worktreeAt(path) };
  const effects = (await Promise.all((event.tool?.actions ?? []).map((action) => effectsOf(action, setting)))).flat();
  const scopes = await byProject(event, effects, workspace);
  const timings: Verdict['timings'] = {};
  const findings: GateFinding[] = [];
  for (const facts of scopes) findings.push(...(await judge(facts, enlist(modules, facts), timings)));
  const verdict = { decision: decide(findings), findings, timings };
  const judgement = { verdict, effects, settle: () => settle(scopes, modules, verdict) };
  return withSecondNet(judgement, scopes, (trial) => dispatch(trial, workspace, modules));
}

/** Each path answers to the project that really holds it. An event without paths belongs to its folder's. */
async function byProject(event: HookEvent, effects: Effect[], workspace: Workspace): Promise<Facts[]> {
  const grouped = new Map<Project, Effect[]>();
  for (const effect of effects) remember(grouped, await workspace.projectAt(effect.path), () => []).push(effect);
  if (!grouped.size) grouped.set(await workspace.projectAt(realLocation(event.cwd)), []);
  return [...grouped].map(([project, own]) => factsOf(event, project, own));
}

function enlist(modules: readonly Module[], { event, project }: Facts): Enlisted[] {
  return modules.flatMap((module) => {
    const { mode = module.mode ?? 'block', ...chosen } = project.policy.gates[module.id] ?? {};
    if (mode === 'off' || (module.on !== 'every event' && !module.on.includes(event.name))) return [];
    const schemas: [string, { default: unknown }][] = Object.entries(module.options ?? {});
    const defaults = Object.fromEntries(schemas.map(([name, schema]) => [name, schema.default]));
    return [{ module, mode, options: { ...defaults, ...chosen } }];
  });
}

async function judge(real: Facts, enlisted: Enlisted[], timings: Verdict['timings']): Promise<GateFinding[]> {
  const { root } = real.project;
  const findings = brokenPolicy(real).map((found): GateFinding => ({ ...found, gate: 'policy', mode: 'block', root }));
  // With its policy unread, strut cannot tell which gates this project has turned off.
  const sitting = real.project.loaded.broken ? enlisted.filter(({ module }) => module.guard) : enlisted;
  let facts = real;
  for (const { module, mode, options } of sitting) {
    if (!module.check) continue;
    const started = performance.now();
    let found: Finding[];
    try {
      found = [(await module.check({ ...facts, options })) ?? []].flat();
    } catch (error) {
      const cause = messageOf(error);
      found = findings.some(({ problem }) => problem.includes(cause)) ? [] : brokenGate(real, cause);
    }
    timings[module.id] = (timings[module.id] ?? 0) + performance.now() - started;
    findings.push(...found.map((finding) => ({ ...finding, gate: module.id, mode, root })));
    const assumed = mode === 'block' ? found.flatMap(({ assuming }) => assuming ?? []) : [];
    if (assumed.length) facts = factsOf(facts.event, facts.project, [...assumed, ...facts.effects]);
  }
  return findings;
}

export function decide(findings: GateFinding[]): Verdict['decision'] {
  const blocking = findings.filter(({ mode }) => mode === 'block');
  if (blocking.length) return blocking.every(({ ask }) => ask) ? 'ask' : 'deny';
  return findings.length ? 'warn' : 'pass';
}

async function settle(scopes: Facts[], modules: readonly Module[], verdict: Verdict): Promise<string[]> {
  const failures: string[] = [];
  for (const facts of scopes) {
    const { project, event } = facts;
    for (const { module, options } of enlist(modules, facts)) {
      try {
        await module.after?.({
          ...facts,
          options,
          verdict,
          audit: (entry) => project.audit({ session: event.session, ...entry }),
        });
      } catch (error) {
        failures.push(`[${module.id}] ${messageOf(error)}`);
      }
    }
  }
  return failures;
}
