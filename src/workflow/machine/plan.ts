// A run's plan: its steps in order, with each `for_each` expanded once for every task.
import { taskKind } from '../../project/repo/tasks/task-kind.ts';
import { getOwnProperty } from '../../shared/own-property.ts';
import type { Workflow, WorkflowStep } from '../definition/workflow.ts';
import { meetsCondition } from '../outputs.ts';
import type { RunTask, WorkflowState } from './state.ts';

export interface PlannedStep {
  step: WorkflowStep;
  task?: RunTask;
  /** The step's id and, in a `for_each`, the task's. Unique within the plan. */
  key: string;
  /** The modifiers meet its `when` and its `unless`. */
  isEnabled: boolean;
  isDone: boolean;
}

const keyOf = (step: string, task?: string): string => (task ? `${step} ${task}` : step);

export function planSteps({ steps }: Workflow, state: WorkflowState): PlannedStep[] {
  const visited = new Set(state.visits.map(({ step, task }) => keyOf(step, task)));
  function plan(step: WorkflowStep, task?: RunTask, isFirst = false): PlannedStep {
    const key = keyOf(step.id, task?.id);
    const ofTask = [...(isFirst ? ['first_task'] : []), ...(task ? [`${taskKind(task.title)}_task`] : [])];
    const isEnabled = meetsCondition(step, [...(state.modifiers ?? []), ...ofTask]);
    return { step, task, key, isEnabled, isDone: visited.has(key) };
  }
  return steps.flatMap((step, at) => {
    if (!step.each) return [plan(step)];
    const { id } = step.each;
    if (steps[at - 1]?.each?.id === id) return [];
    const listed = getOwnProperty(state.tasks, id);
    const tasks = listed?.length ? listed : [undefined];
    const group = steps.filter(({ each }) => each?.id === id);
    return tasks.flatMap((task, count) => group.map((member) => plan(member, task, count === 0)));
  });
}

/** The current step and those after it. Empty once the run has finished. */
export const remainingSteps = (workflow: Workflow, state: WorkflowState): PlannedStep[] =>
  planSteps(workflow, state).filter(({ isEnabled, isDone }) => isEnabled && !isDone);

/** Finds a step by id. For a repeated step it is the current task's, else the latest earlier one, else the first. */
export function findPlannedStep(workflow: Workflow, state: WorkflowState, id: string): PlannedStep | undefined {
  const plan = planSteps(workflow, state);
  const position = plan.findIndex(({ isEnabled, isDone }) => isEnabled && !isDone);
  const named = plan.filter(({ step }) => step.id === id);
  const current = plan[position];
  const sameTask = named.find(({ step, task }) => step.each?.id === current?.step.each?.id && task === current?.task);
  return sameTask ?? named.findLast((planned) => position < 0 || plan.indexOf(planned) < position) ?? named[0];
}

export const isStepDone = (workflow: Workflow, state: WorkflowState, id: string): boolean =>
  findPlannedStep(workflow, state, id)?.isDone ?? false;

/** Marks a step and all later ones as not done. A `for_each` that comes after it will read its task list again. */
export function rewindTo(workflow: Workflow, state: WorkflowState, id: string): WorkflowState {
  const plan = planSteps(workflow, state);
  const target = findPlannedStep(workflow, state, id);
  const position = plan.findIndex(({ key }) => key === target?.key);
  const kept = new Set(plan.slice(0, position).map(({ key }) => key));
  const reached = new Set(plan.slice(0, position + 1).map(({ step }) => step.each?.id));
  return {
    ...state,
    visits: state.visits.filter(({ step, task }) => kept.has(keyOf(step, task))),
    tasks: Object.fromEntries(Object.entries(state.tasks ?? {}).filter(([group]) => reached.has(group))),
  };
}
