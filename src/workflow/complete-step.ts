import type { Project } from '../project/project.ts';
import { Refused } from '../shared/errors.ts';
import { formatProblem, type Problem } from '../shared/problem.ts';
import { type ActiveRun, loadActiveRun } from './active-run.ts';
import { enterStep, taskLimitProblems } from './enter-step.ts';
import { remainingSteps } from './machine/plan.ts';
import type { WorkflowState } from './machine/state.ts';
import { completeTransition, completionBlockers, type StepFacts } from './machine/transitions.ts';
import { migrateRun } from './migration.ts';
import { assertStepExists, auditWorkflow, NO_RUN_MESSAGE, withActiveRun, workflowRefusal } from './run-operations.ts';
import type { StepActionContext, StepActionLoaders } from './step-action.ts';
import { currentWorkHashes, modifiersFromDiff, readVerdictsAndModifiers } from './step-facts.ts';

/** What a driver lends the engine for a step's `run`. */
export interface StepServices extends Pick<StepActionContext, 'print' | 'signal'> {
  actions: StepActionLoaders;
  checkCommand(project: Project, command: string): Promise<Problem[]>;
}

export interface StepCompletion {
  step: string;
  outcome: 'completed' | 'sent back' | 'halted';
  result?: string;
}

async function afresh(stale: Project) {
  const project = await stale.workspace.reopen(stale);
  const running = await loadActiveRun(project);
  if (!running) throw new Refused(NO_RUN_MESSAGE);
  return { project, running };
}

/** Does the step's `run`, as far as it succeeds, and looks at the outcome. */
async function attempt(
  project: Project,
  running: ActiveRun,
  { actions, checkCommand: judge, print, signal }: StepServices,
) {
  let now = { project, running };
  const results: string[] = [];
  const failed: Problem[] = [];
  for (const name of [running.currentStep.run ?? []].flat()) {
    const action = await actions[name]?.();
    if (!action) throw new Refused(`This strut cannot run \`${name}\`.`);
    const { problems = [], result } = await action({
      project: now.project,
      activeRun: now.running,
      print,
      signal,
      checkCommand: async (command) => judge((await afresh(project)).project, command),
    });
    // What was cut short has not failed.
    if (signal?.aborted) throw new Refused('It was interrupted.');
    now = await afresh(project);
    if (result) results.push(result);
    if (failed.push(...problems)) break;
  }
  const lacking = await now.running.unmetCompletion();
  const unmet = [
    ...lacking.filter(({ awaitsPerson }) => awaitsPerson),
    ...(await taskLimitProblems(now.project, now.running.stored)),
  ];
  const isSaid = ({ problem }: Problem) => failed.some((said) => problem.endsWith(said.problem));
  failed.unshift(...lacking.filter((unmet) => !unmet.awaitsPerson && !isSaid(unmet)));
  const said = failed.length ? {} : await readVerdictsAndModifiers(now.project, now.running);
  const seen = {
    touched: await modifiersFromDiff(now.project, now.running),
    ...(await currentWorkHashes(now.running)),
  };
  const evidence: Omit<StepFacts, 'now'> = {
    unmet: unmet.length ? [...failed, ...unmet] : [],
    failed,
    result: results.at(-1),
    ...said,
    ...seen,
  };
  return { project: now.project, evidence };
}

function outcomeOf(before: WorkflowState, after: WorkflowState): StepCompletion['outcome'] {
  if (after.halt) return 'halted';
  return after.reopenings?.length === before.reopenings?.length ? 'completed' : 'sent back';
}

/** Ends the current step, or throws `Refused` with all that it lacks. */
export async function completeStep(opened: Project, tools: StepServices, named?: string): Promise<StepCompletion> {
  const start = await migrateRun(opened, { onOutput: tools.print, signal: tools.signal });
  return withActiveRun(start, async (running) => {
    const { stored, currentStep: current, task } = running;
    const { workflow } = stored;
    if (named !== undefined) assertStepExists(workflow, named);
    const step = named ?? current.id;
    const about = { workflow: workflow.name, step, task: task?.id };

    const isBlocked = completionBlockers(workflow, stored.state, await running.blockers(), named).length > 0;
    const { project, evidence } = isBlocked
      ? { project: start, evidence: { unmet: await running.unmetRequirements() } }
      : await attempt(start, running, tools);
    const transition = completeTransition(workflow, stored.state, { ...evidence, now: Date.now() }, named);
    if ('refused' in transition) {
      await auditWorkflow(project, `${workflow.name} refused to complete step ${step}`, {
        move: 'refuse',
        ...about,
        unmet: transition.refused.map(formatProblem),
      });
      throw workflowRefusal(`Step ${step} cannot be completed.`, transition.refused);
    }

    const next = remainingSteps(workflow, transition.state)[0]?.step.id;
    const pauses = stored.stepwise && current.agent && next && !transition.state.halt;
    await enterStep(project, stored, pauses ? { ...transition.state, pausedAfter: step } : transition.state);
    const outcome = outcomeOf(stored.state, transition.state);
    const { result } = evidence as StepFacts;
    const summary = {
      completed: `completed step ${step}${next ? '' : ' and finished'}`,
      'sent back': `was sent back from step ${step} to ${next}`,
      halted: `halted after step ${step}: ${transition.state.halt}`,
    }[outcome];
    await auditWorkflow(project, `${workflow.name} ${summary}`, {
      move: outcome === 'completed' ? 'complete' : outcome,
      ...about,
      next,
      result,
    });
    return { step, outcome, result };
  });
}
