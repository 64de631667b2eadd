import type { Project } from '../project/project.ts';
import { Refused } from '../shared/errors.ts';
import { formatProblem, type Problem } from '../shared/problem.ts';
import { type ActiveRun, loadActiveRun } from './active-run.ts';
import { enterStep, taskLimitProblems } from './enter-step.ts';
import { recordRunEvent } from './history.ts';
import { remainingSteps } from './machine/plan.ts';
import { SHORT } from './machine/short-path.ts';
import { completeTransition, completionBlockers, type StepFacts, type StepFailure } from './machine/transitions.ts';
import { migrateRun } from './migration.ts';
import { assertStepExists, NO_RUN_MESSAGE, withActiveRun, workflowRefusal } from './run-operations.ts';
import type { StepActionContext, StepActionLoaders } from './step-action.ts';
import { currentWorkHashes, hasOutgrownShortPath, modifiersFromDiff, readVerdictsAndModifiers } from './step-facts.ts';

/** What the caller supplies so that the engine can do a step's `run` actions. */
export interface StepServices extends Pick<StepActionContext, 'print' | 'signal'> {
  actions: StepActionLoaders;
  checkCommand(project: Project, command: string): ReturnType<StepActionContext['checkCommand']>;
}

export interface StepCompletion {
  step: string;
  outcome: 'completed' | 'sent back' | 'halted';
  result?: string;
  /** Why the run was last sent back. Absent if the step was completed. */
  why?: string;
}

/** Runs the step's actions until one fails, then gathers the facts that the state machine decides on. */
async function attemptStep(project: Project, activeRun: ActiveRun, services: StepServices) {
  const { actions, print, signal } = services;
  const reopen = () => project.workspace.reopen(project);
  const checkCommand = async (command: string) => services.checkCommand(await reopen(), command);
  let result: string | undefined;
  const actionProblems: StepFailure[] = [];
  for (const name of [activeRun.currentStep.run ?? []].flat()) {
    const action = await actions[name]?.();
    if (!action) throw new Refused(`This strut cannot run \`${name}\`.`);
    const done = await action({ project, activeRun, print, signal, checkCommand });
    // An interruption is not a failure, so it must not take the step's `on_fail` route.
    if (signal?.aborted) throw new Refused('It was interrupted.');
    // The action may have changed files and branches.
    project = await reopen();
    const reloaded = await loadActiveRun(project);
    if (!reloaded) throw new Refused(NO_RUN_MESSAGE);
    activeRun = reloaded;
    result = done.result || result;
    if (actionProblems.push(...(done.problems ?? []))) break;
  }
  const missing = await activeRun.unmetCompletion();
  const isReported = ({ problem }: Problem) => actionProblems.some((reported) => problem.endsWith(reported.problem));
  const failed = [...missing.filter((it) => !it.awaitsPerson && !isReported(it)), ...actionProblems];
  const unmet = [...missing.filter((it) => it.awaitsPerson), ...(await taskLimitProblems(project, activeRun.stored))];
  const { verdicts, sets } = failed.length ? {} : await readVerdictsAndModifiers(project, activeRun);
  const modifierPaths = await modifiersFromDiff(project, activeRun);
  const facts: Omit<StepFacts, 'now'> = {
    unmet: unmet.length ? [...failed, ...unmet] : [],
    failed,
    result,
    verdicts,
    sets: (await hasOutgrownShortPath(project, activeRun, modifierPaths)) ? { ...sets, [SHORT]: false } : sets,
    modifierPaths,
    ...(await currentWorkHashes(activeRun)),
  };
  return { project, facts };
}

/**
 * Ends the current step, or throws `Refused` with everything that it lacks. `named` is the step that the caller
 * believes to be current. For `loaded`, see `withActiveRun`.
 */
export async function completeStep(opened: Project, services: StepServices, named?: string, loaded?: ActiveRun) {
  const migrated = await migrateRun(opened, { onOutput: services.print, signal: services.signal });
  async function complete(activeRun: ActiveRun): Promise<StepCompletion> {
    const { stored, currentStep, task } = activeRun;
    const { workflow } = stored;
    if (named !== undefined) assertStepExists(workflow, named);
    const step = named ?? currentStep.id;
    const about = { workflow: workflow.name, step, task: task?.id };

    const isBlocked = completionBlockers(workflow, stored.state, await activeRun.blockers(), named).length > 0;
    const { project, facts } = isBlocked
      ? { project: migrated, facts: { unmet: await activeRun.unmetRequirements(), result: undefined } }
      : await attemptStep(migrated, activeRun, services);
    const transition = completeTransition(workflow, stored.state, { ...facts, now: Date.now() }, named);
    if ('refused' in transition) {
      const unmet = transition.refused.map(formatProblem);
      await recordRunEvent(project, `refused to complete step ${step}`, { move: 'refuse', ...about, unmet });
      throw workflowRefusal(`Step ${step} cannot be completed.`, transition.refused);
    }

    const { state } = transition;
    const { result } = facts;
    const next = remainingSteps(workflow, state)[0]?.step.id;
    const pauses = stored.stepwise && currentStep.agent && next && !state.halt;
    await enterStep(project, stored, pauses ? { ...state, pausedAfter: step } : state);
    const wasSentBack = state.reopenings?.length !== stored.state.reopenings?.length;
    const move = state.halt ? 'halted' : wasSentBack ? 'sent back' : 'complete';
    const descriptions = {
      complete: `completed step ${step}${next ? '' : ' and finished'}`,
      'sent back': `was sent back from step ${step} to ${next}`,
      halted: `halted after step ${step}: ${state.halt}`,
    };
    await recordRunEvent(project, descriptions[move], { move, ...about, next, result });
    if (move === 'complete') return { step, outcome: 'completed', result };
    return { step, outcome: move, result, why: state.reopenings?.at(-1)?.reason };
  }
  return withActiveRun(migrated, complete, loaded);
}
