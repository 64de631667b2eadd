// Sends a run back to an earlier step.
import type { StepRoute, Workflow, WorkflowStep } from '../definition/workflow.ts';
import { findPlannedStep, planSteps, rewindTo } from './plan.ts';
import { type StepReopening, setModifiers, type WorkflowState } from './state.ts';

/** The routes by which a step sends the run back. */
export const routesOf = ({ on_verdict = {}, on_fail }: WorkflowStep): Exclude<StepRoute, 'halt'>[] =>
  [...Object.values(on_verdict), on_fail].flatMap((route) => (route && route !== 'halt' ? route : []));

/** The state with the step `id` switched on, if it is one that only a route switches on, such as a step for fixes. */
function withStepEnabled(workflow: Workflow, state: WorkflowState, id: string): WorkflowState {
  const modifier = workflow.steps.flatMap(routesOf).find(({ goto, sets }) => goto === id && sets)?.sets;
  const isOff = modifier && !findPlannedStep(workflow, state, id)?.isEnabled;
  return isOff ? setModifiers(state, { [modifier]: true }) : state;
}

/** `id`, unless the run skips that step. Then the agent's step that does its work: the task's first, or the last before it. */
function stepInPlaceOf(workflow: Workflow, state: WorkflowState, id: string): string {
  const target = findPlannedStep(workflow, state, id);
  if (!target || target.isEnabled) return id;
  const plan = planSteps(workflow, state);
  const position = plan.findIndex(({ key }) => key === target.key);
  const current = plan.find(({ isEnabled, isDone }) => isEnabled && !isDone);
  const reached = plan.filter((it) => it.isEnabled && it.step.agent && (it.isDone || it === current));
  const ofTask = target.task && reached.find(({ task }) => task === target.task);
  return (ofTask ?? reached.findLast((it) => plan.indexOf(it) < position))?.step.id ?? id;
}

/** Whether the step `id` comes no later than the current one, whether or not the run skipped it. */
export function hasReached(workflow: Workflow, state: WorkflowState, id: string): boolean {
  const plan = planSteps(workflow, state);
  const key = findPlannedStep(workflow, state, id)?.key;
  return plan.findIndex((it) => it.key === key) <= plan.findIndex(({ isEnabled, isDone }) => isEnabled && !isDone);
}

/** Marks a step and the later ones as not done, and records why. */
export function reopenStep(workflow: Workflow, before: WorkflowState, reopening: StepReopening): WorkflowState {
  const step = stepInPlaceOf(workflow, withStepEnabled(workflow, before, reopening.step), reopening.step);
  // The rewind comes first, as it finds a task's step from the current one, which a newly enabled step would be.
  const state = withStepEnabled(workflow, rewindTo(workflow, before, step), step);
  return { ...state, reopenings: [...(state.reopenings ?? []), { ...reopening, step }] };
}
