// What moves a run: each move reads, decides and writes under the run's lock, and is recorded.

import { assertPerson, isAgent } from '../base/caller.ts';
import { BadInput, Refused } from '../base/errors.ts';
import { didYouMean } from '../base/nearest.ts';
import { describe, type Problem, run } from '../base/problem.ts';
import type { Project } from '../project/project.ts';
import { type ActiveRun, activeRun } from './active-run.ts';
import { beginRunFiles } from './contracts/pipeline-files.ts';
import type { Workflow } from './definition/workflow.ts';
import { earlierSpec } from './earlier-spec.ts';
import { enter } from './entering.ts';
import { exclusionsAtStart } from './exclusions.ts';
import { clocked, spent, withinLimits } from './machine/limits.ts';
import { begin } from './machine/machine.ts';
import { back } from './machine/transitions.ts';
import { PIPELINE } from './outputs.ts';
import { unmetAllowance } from './requirements/strays.ts';
import { branchToAdopt, type Run } from './run.ts';

export const NO_RUN = describe({
  problem: 'No workflow is running here.',
  next: `${run('strut-workflow', 'list')}, then \`strut-workflow start NAME\``,
});

export const record = (project: Project, summary: string, detail: Record<string, unknown>) =>
  project.audit({ kind: 'workflow', summary, detail });

export const refusal = (heading: string, unmet: Problem[]): Refused =>
  new Refused([heading, ...unmet.map((item) => `[workflow-gate] ${describe(item)}`)].join('\n'));

export async function startRun(
  project: Project,
  asked: Omit<Run, 'state' | 'branch'>,
  modifiers?: string[],
): Promise<void> {
  const { workflow, file } = asked;
  const change = asked.change && (await (await import('../secrets/mask.ts')).maskSecrets(asked.change.trim()));
  if (!change && workflow.steps.some(({ inputs }) => inputs?.includes(`${PIPELINE}/request.md`))) {
    throw new BadInput(`Workflow ${workflow.name} needs to know what to change. Add --change 'WHAT'.`);
  }
  const { runs } = project.workspace.store;
  return runs.locked(project.root, async () => {
    const running = await activeRun(project);
    if (running) {
      const problem = `Workflow ${running.name} is already running here, at step ${running.step.id}.`;
      const next = `${run('strut-workflow', 'status')} and finish it. A person can ${run('strut-workflow', 'reset')}.`;
      throw new Refused(describe({ problem, next }));
    }
    const started: Run = { ...asked, change, state: { ...begin(Date.now()), modifiers } };
    const leftover = await earlierSpec(project, started);
    if (leftover) throw new Refused(describe(leftover));
    const branch = await branchToAdopt(started, project.checkout);
    await beginRunFiles(project, started);
    started.excluded = await exclusionsAtStart(project, started);
    // The first step's files are made from the run's diff, which has to know by then what to leave out.
    if (started.excluded.length) await runs.write(project.root, started);
    await enter(await project.workspace.reopen(project), started, started.state);
    await record(project, `${workflow.name} started`, { move: 'start', workflow: workflow.name, file, branch, change });
  });
}

export function assertStepExists({ name, steps }: Workflow, id: string): void {
  const ids = steps.map((step) => step.id);
  if (ids.includes(id)) return;
  throw new BadInput(`Workflow ${name} has no step ${id}.${didYouMean(id, ids)} Its steps are ${ids.join(', ')}.`);
}

/** Does `move` on the run that is under way, under its lock. */
export async function withRun<T>(project: Project, move: (running: ActiveRun) => Promise<T>): Promise<T> {
  await (await activeRun(project))?.adoptBranch();
  return project.workspace.store.runs.locked(project.root, async () => {
    const running = await activeRun(project);
    if (!running) throw new Refused(NO_RUN);
    return move(running);
  });
}

/** Counts a driver's cost and the step's time against the run's limits. Resolves to whether the run has halted. */
export function charge(project: Project, usd: number): Promise<boolean> {
  const { runs } = project.workspace.store;
  return withRun(project, async ({ stored, name, current }) => {
    const state = spent(stored.workflow, clocked(stored.state, Date.now(), false), usd);
    await runs.write(project.root, { ...stored, state });
    if (state.halt && !stored.state.halt)
      await record(project, `${name} halted: ${state.halt}`, { move: 'halted', workflow: name, step: current.id });
    return state.halt !== undefined;
  });
}

/** A driver takes the run up again, under the limits that hold now. The time that it lay stopped is not its own. */
export function takeUp(project: Project, limits: Workflow['limits']): Promise<void> {
  return withRun(project, ({ stored }) =>
    project.workspace.store.runs.write(project.root, {
      ...stored,
      workflow: { ...stored.workflow, limits },
      state: withinLimits({ ...stored.workflow, limits }, clocked(stored.state, Date.now(), true)),
    }),
  );
}

/** Reopens a step that is done, and those after it. */
export async function goBack(project: Project, id: string, given: string): Promise<void> {
  const { caller } = project.workspace;
  const { maskSecrets } = await import('../secrets/mask.ts');
  const reason = await maskSecrets(given.trim());
  if (!reason) throw new BadInput('Say with --reason why the step has to be reopened.');
  return withRun(project, async (running) => {
    const { stored, current, name } = running;
    assertStepExists(stored.workflow, id);
    const target = stored.workflow.steps.find((step) => step.id === id);
    // Going back starts a step afresh, which must not hide what this one did out of turn.
    const astray = await running.offBranch();
    const unmet = astray ? [astray] : await unmetAllowance(running.observer(), current, target);
    const by = isAgent(caller.env) ? 'agent' : 'person';
    const outcome = back(stored.workflow, stored.state, { step: id, by, reason, at: Date.now() }, unmet);
    if ('refused' in outcome) throw refusal(`Step ${id} cannot be reopened.`, outcome.refused);
    await enter(project, stored, outcome.state);
    const detail = { move: 'back', workflow: name, from: current.id, step: id, by, reason };
    await record(project, `${name} went back from step ${current.id} to ${id}: ${reason}`, detail);
  });
}

/** Discards the run, even one that cannot be read. Says whether there was one. */
export function resetRun(project: Project): Promise<boolean> {
  const { store, caller } = project.workspace;
  assertPerson(caller.env, 'strut-workflow reset');
  return store.runs.locked(project.root, async () => {
    const wasRunning = store.runs.has(project.root);
    const running = await activeRun(project).catch(() => undefined);
    store.runs.remove(project.root);
    const detail = { move: 'reset', workflow: running?.name, step: running?.step.id };
    if (wasRunning) await record(project, `${running?.name ?? 'An unreadable run'} was reset`, detail);
    return wasRunning;
  });
}
