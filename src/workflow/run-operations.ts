// What moves a run: each move reads, decides and writes under the run's lock, and is recorded.

import type { Project } from '../project/project.ts';
import { assertHuman, isAgent } from '../shared/caller.ts';
import { didYouMean } from '../shared/did-you-mean.ts';
import { BadInput, Refused } from '../shared/errors.ts';
import { formatProblem, type Problem, run } from '../shared/problem.ts';
import { type ActiveRun, loadActiveRun } from './active-run.ts';
import { prepareRunFiles } from './contracts/pipeline-files.ts';
import type { Workflow } from './definition/workflow.ts';
import { enterStep } from './enter-step.ts';
import { exclusionsAtStart } from './exclusions.ts';
import { addCost, addElapsedTime, haltIfOverLimit } from './machine/limits.ts';
import { initialWorkflowState } from './machine/state.ts';
import { backTransition } from './machine/transitions.ts';
import { PIPELINE_DIR } from './outputs.ts';
import { disallowedChangeProblems } from './requirements/disallowed-changes.ts';
import { leftoverSpecProblem } from './spec-ownership.ts';
import { branchToAdopt, type WorkflowRun } from './workflow-run.ts';

export const NO_RUN_MESSAGE = formatProblem({
  problem: 'No workflow is running here.',
  next: `${run('strut-workflow', 'list')}, then \`strut-workflow start NAME\``,
});

export const auditWorkflow = (project: Project, summary: string, detail: Record<string, unknown>) =>
  project.audit({ kind: 'workflow', summary, detail });

export const workflowRefusal = (heading: string, unmet: Problem[]): Refused =>
  new Refused([heading, ...unmet.map((item) => `[workflow-gate] ${formatProblem(item)}`)].join('\n'));

export async function startRun(
  project: Project,
  asked: Omit<WorkflowRun, 'state' | 'branch'>,
  modifiers?: string[],
): Promise<void> {
  const { workflow, file } = asked;
  const change = asked.change && (await (await import('../shared/secrets/mask.ts')).maskSecrets(asked.change.trim()));
  if (!change && workflow.steps.some(({ inputs }) => inputs?.includes(`${PIPELINE_DIR}/request.md`))) {
    throw new BadInput(`Workflow ${workflow.name} needs to know what to change. Add --change 'WHAT'.`);
  }
  const { runs } = project.store;
  return runs.withLock(project.root, async () => {
    const running = await loadActiveRun(project);
    if (running) {
      const problem = `Workflow ${running.name} is already running here, at step ${running.step.id}.`;
      const next = `${run('strut-workflow', 'status')} and finish it. A person can ${run('strut-workflow', 'reset')}.`;
      throw new Refused(formatProblem({ problem, next }));
    }
    const started: WorkflowRun = { ...asked, change, state: { ...initialWorkflowState(Date.now()), modifiers } };
    const leftover = await leftoverSpecProblem(project, started);
    if (leftover) throw new Refused(formatProblem(leftover));
    const branch = await branchToAdopt(started, project.checkout);
    await prepareRunFiles(project, started);
    started.excluded = await exclusionsAtStart(project, started);
    // The first step's files are made from the run's diff, which has to know by then what to leave out.
    if (started.excluded.length) await runs.write(project.root, started);
    await enterStep(await project.workspace.reopen(project), started, started.state);
    await auditWorkflow(project, `${workflow.name} started`, {
      move: 'start',
      workflow: workflow.name,
      file,
      branch,
      change,
    });
  });
}

export function assertStepExists({ name, steps }: Workflow, id: string): void {
  const ids = steps.map((step) => step.id);
  if (ids.includes(id)) return;
  throw new BadInput(`Workflow ${name} has no step ${id}.${didYouMean(id, ids)} Its steps are ${ids.join(', ')}.`);
}

/** Does `move` on the run that is under way, under its lock. */
export async function withActiveRun<T>(project: Project, move: (running: ActiveRun) => Promise<T>): Promise<T> {
  await (await loadActiveRun(project))?.adoptBranch();
  return project.store.runs.withLock(project.root, async () => {
    const running = await loadActiveRun(project);
    if (!running) throw new Refused(NO_RUN_MESSAGE);
    return move(running);
  });
}

/** Counts a driver's cost and the step's time against the run's limits. Resolves to whether the run has halted. */
export function chargeCost(project: Project, usd: number): Promise<boolean> {
  const { runs } = project.store;
  return withActiveRun(project, async ({ stored, name, currentStep: current }) => {
    const state = addCost(stored.workflow, addElapsedTime(stored.state, Date.now(), false), usd);
    await runs.write(project.root, { ...stored, state });
    if (state.halt && !stored.state.halt)
      await auditWorkflow(project, `${name} halted: ${state.halt}`, {
        move: 'halted',
        workflow: name,
        step: current.id,
      });
    return state.halt !== undefined;
  });
}

/** A driver takes the run up again, under the limits that hold now. The time that it lay stopped is not its own. */
export function resumeWithLimits(project: Project, limits: Workflow['limits']): Promise<void> {
  return withActiveRun(project, ({ stored }) =>
    project.store.runs.write(project.root, {
      ...stored,
      workflow: { ...stored.workflow, limits },
      state: haltIfOverLimit({ ...stored.workflow, limits }, addElapsedTime(stored.state, Date.now(), true)),
    }),
  );
}

/** Reopens a step that is done, and those after it. */
export async function goBack(project: Project, id: string, given: string): Promise<void> {
  const { caller } = project;
  const { maskSecrets } = await import('../shared/secrets/mask.ts');
  const reason = await maskSecrets(given.trim());
  if (!reason) throw new BadInput('Say with --reason why the step has to be reopened.');
  return withActiveRun(project, async (running) => {
    const { stored, currentStep: current, name } = running;
    assertStepExists(stored.workflow, id);
    const target = stored.workflow.steps.find((step) => step.id === id);
    // Going back starts a step afresh, which must not hide what this one did out of turn.
    const astray = await running.wrongBranchProblem();
    const unmet = astray ? [astray] : await disallowedChangeProblems(running.inspector(), current, target);
    const by = isAgent(caller.env) ? 'agent' : 'person';
    const outcome = backTransition(stored.workflow, stored.state, { step: id, by, reason, at: Date.now() }, unmet);
    if ('refused' in outcome) throw workflowRefusal(`Step ${id} cannot be reopened.`, outcome.refused);
    await enterStep(project, stored, outcome.state);
    const detail = { move: 'back', workflow: name, from: current.id, step: id, by, reason };
    await auditWorkflow(project, `${name} went back from step ${current.id} to ${id}: ${reason}`, detail);
  });
}

/** Discards the run, even one that cannot be read. Says whether there was one. */
export function resetRun(project: Project): Promise<boolean> {
  const { store, caller } = project;
  assertHuman(caller.env, 'strut-workflow reset');
  return store.runs.withLock(project.root, async () => {
    const wasRunning = store.runs.hasActive(project.root);
    const running = await loadActiveRun(project).catch(() => undefined);
    store.runs.remove(project.root);
    const detail = { move: 'reset', workflow: running?.name, step: running?.step.id };
    if (wasRunning) await auditWorkflow(project, `${running?.name ?? 'An unreadable run'} was reset`, detail);
    return wasRunning;
  });
}
