// Operations on a run. Each reads, decides and writes under the run's lock.

import { isDeepStrictEqual } from 'node:util';
import type { Project } from '../project/project.ts';
import { assertHuman, isAgent } from '../shared/caller.ts';
import { didYouMean } from '../shared/did-you-mean.ts';
import { BadInput, Refused } from '../shared/errors.ts';
import { formatProblem, type Problem, run } from '../shared/problem.ts';
import { type ActiveRun, loadActiveRun } from './active-run.ts';
import { REQUEST_FILE } from './contracts/layout.ts';
import { prepareRunFiles } from './contracts/pipeline-files.ts';
import type { Workflow } from './definition/workflow.ts';
import { enterStep } from './enter-step.ts';
import { exclusionsAtStart } from './exclusions.ts';
import { recordRunEvent } from './history.ts';
import { addCost, addElapsedTime, haltIfOverLimit } from './machine/limits.ts';
import { remainingSteps } from './machine/plan.ts';
import { reopenStep } from './machine/reopen.ts';
import { initialWorkflowState, setModifiers } from './machine/state.ts';
import { backTransition } from './machine/transitions.ts';
import { disallowedChangeProblems } from './requirements/disallowed-changes.ts';
import { leftoverSpecProblem } from './spec-ownership.ts';
import { branchToAdopt, maskForStorage, type WorkflowRun } from './workflow-run.ts';

export const NO_RUN_MESSAGE = formatProblem({
  problem: 'No workflow is running here.',
  next: `${run('strut-workflow', 'list')}, then \`strut-workflow start NAME\``,
});

export const workflowRefusal = (heading: string, unmet: Problem[]): Refused =>
  new Refused([heading, ...unmet.map((item) => `[workflow-gate] ${formatProblem(item)}`)].join('\n'));

/** Starts a run at its first step. Throws `Refused` if one is already under way in this project. */
export async function startRun(
  project: Project,
  request: Omit<WorkflowRun, 'state' | 'branch'>,
  modifiers?: string[],
): Promise<void> {
  const { workflow, file } = request;
  const change = request.change && (await maskForStorage(request.change.trim()));
  if (!change && workflow.steps.some(({ inputs }) => inputs?.includes(REQUEST_FILE))) {
    throw new BadInput(`Workflow ${workflow.name} needs to know what to change. Add --change 'WHAT'.`);
  }
  const { runs } = project.store;
  return runs.withLock(project.root, async () => {
    const activeRun = await loadActiveRun(project);
    if (activeRun) {
      const problem = `Workflow ${activeRun.name} is already running here, at step ${activeRun.step.id}.`;
      const next = `${run('strut-workflow', 'status')} and finish it. A person can ${run('strut-workflow', 'reset')}.`;
      throw new Refused(formatProblem({ problem, next }));
    }
    const started: WorkflowRun = { ...request, change, state: { ...initialWorkflowState(Date.now()), modifiers } };
    const leftover = await leftoverSpecProblem(project, started);
    if (leftover) throw new Refused(formatProblem(leftover));
    const branch = await branchToAdopt(started, project.checkout);
    await prepareRunFiles(project, started);
    started.excluded = await exclusionsAtStart(project, started);
    // Store the exclusions first: the first step's input files are built from a diff that must leave them out.
    if (started.excluded.length) await runs.write(project.root, started);
    await enterStep(await project.workspace.reopen(project), started, started.state);
    await recordRunEvent(project, 'started', { move: 'start', workflow: workflow.name, file, branch, change });
  });
}

export function assertStepExists({ name, steps }: Workflow, id: string): void {
  const ids = steps.map((step) => step.id);
  if (ids.includes(id)) return;
  throw new BadInput(`Workflow ${name} has no step ${id}.${didYouMean(id, ids)} Its steps are ${ids.join(', ')}.`);
}

/**
 * Calls `operation` with the run that is under way, while holding its lock. A caller that has just loaded the run from
 * this `project` can pass it as `loaded`. It is reused if the stored run is unchanged, which saves hashing the code again.
 */
export async function withActiveRun<T>(
  project: Project,
  operation: (activeRun: ActiveRun) => Promise<T>,
  loaded?: ActiveRun,
): Promise<T> {
  await (loaded ?? (await loadActiveRun(project)))?.adoptBranch();
  return project.store.runs.withLock(project.root, async () => {
    const latest = await loadActiveRun(project);
    if (!latest) throw new Refused(NO_RUN_MESSAGE);
    return operation(loaded && isDeepStrictEqual(loaded.stored, latest.stored) ? loaded : latest);
  });
}

/** Counts an agent's cost and the step's time against the run's limits. Resolves to whether the run has halted. */
export function chargeCost(project: Project, usd: number): Promise<boolean> {
  return withActiveRun(project, async ({ stored, name, step }) => {
    const state = addCost(stored.workflow, addElapsedTime(stored.state, Date.now(), false), usd);
    await project.store.runs.write(project.root, { ...stored, state });
    if (state.halt && !stored.state.halt)
      await recordRunEvent(project, `halted: ${state.halt}`, { move: 'halted', workflow: name, step: step.id });
    return state.halt !== undefined;
  });
}

/** Halts the run for what an agent cannot settle itself. `reason` starts with `BLOCKED:` or `QUESTION:`. */
export async function haltForAgent(project: Project, typedReason: string): Promise<void> {
  const reason = await maskForStorage(typedReason.trim());
  return withActiveRun(project, async ({ stored, name, step }) => {
    // The step is not entered again: that would take a new snapshot, and hide what the agent changed against its rules.
    const reopened = reopenStep(stored.workflow, stored.state, { step: step.id, by: 'agent', reason, at: Date.now() });
    await project.store.runs.write(project.root, {
      ...stored,
      state: { ...reopened, halt: stored.state.halt ?? reason },
    });
    await recordRunEvent(project, `halted: ${reason}`, { move: 'halted', workflow: name, step: step.id });
  });
}

/** Gives a run that is being resumed today's settings. The time for which it was stopped is not counted. */
export function resumeWithSettings(
  project: Project,
  configure: (workflow: Workflow) => Workflow,
  modifiers: Record<string, boolean>,
): Promise<void> {
  return withActiveRun(project, ({ stored, currentStep }) => {
    const workflow = configure(stored.workflow);
    const state = haltIfOverLimit(workflow, addElapsedTime(setModifiers(stored.state, modifiers), Date.now(), true));
    const hasMoved = remainingSteps(workflow, state)[0]?.step.id !== currentStep.id;
    const run = { ...stored, workflow, state };
    return hasMoved ? enterStep(project, run, state) : project.store.runs.write(project.root, run);
  });
}

/** Reopens a step that is done, and those after it. */
export async function goBack(project: Project, id: string, typedReason: string): Promise<void> {
  const reason = await maskForStorage(typedReason.trim());
  if (!reason) throw new BadInput('Say with --reason why the step has to be reopened.');
  return withActiveRun(project, async (activeRun) => {
    const { stored, currentStep, name } = activeRun;
    assertStepExists(stored.workflow, id);
    const target = stored.workflow.steps.find((step) => step.id === id);
    // Going back takes a new snapshot, which would hide the current step's disallowed changes. Check them first.
    const wrongBranch = await activeRun.wrongBranchProblem();
    const unmet = wrongBranch
      ? [wrongBranch]
      : await disallowedChangeProblems(activeRun.inspector(), currentStep, target);
    const by = isAgent(project.caller.env) ? 'agent' : 'person';
    const transition = backTransition(stored.workflow, stored.state, { step: id, by, reason, at: Date.now() }, unmet);
    if ('refused' in transition) throw workflowRefusal(`Step ${id} cannot be reopened.`, transition.refused);
    await enterStep(project, stored, transition.state);
    const event = { move: 'back', workflow: name, from: currentStep.id, step: id, by, reason } as const;
    await recordRunEvent(project, `went back from step ${currentStep.id} to ${id}: ${reason}`, event);
  });
}

/** Discards the run, even one that cannot be read. Resolves to whether one was under way. Human-only. */
export function resetRun(project: Project): Promise<boolean> {
  const { store, caller } = project;
  assertHuman(caller.env, 'strut-workflow reset');
  return store.runs.withLock(project.root, async () => {
    const wasRunning = store.runs.hasActive(project.root);
    const activeRun = await loadActiveRun(project).catch(() => undefined);
    store.runs.remove(project.root);
    const event = { move: 'reset', workflow: activeRun?.name, step: activeRun?.step.id } as const;
    if (wasRunning) await recordRunEvent(project, 'was reset', event);
    return wasRunning;
  });
}
