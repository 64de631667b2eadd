// Where a run stands: its steps in order, with each `for_each` laid out over its tasks.
import { getOwnProperty } from '../../shared/own-property.ts';
import type { Workflow, WorkflowStep } from '../definition/workflow.ts';
import type { RunTask, WorkflowState } from './state.ts';

export interface PlannedStep {
  step: WorkflowStep;
  task?: RunTask;
  /** Tells a step for one task from the same step for another. */
  key: string;
  /** Its `when` holds. */
  isEnabled: boolean;
  isDone: boolean;
}

const keyOf = (step: string, task?: string): string => (task ? `${step} ${task}` : step);

export function planSteps({ steps }: Workflow, state: WorkflowState): PlannedStep[] {
  const visited = new Set(state.visits.map(({ step, task }) => keyOf(step, task)));
  function place(step: WorkflowStep, task?: RunTask, isFirst = false): PlannedStep {
    const key = keyOf(step.id, task?.id);
    const holds = (name: string) => (name === 'first_task' ? isFirst : state.modifiers?.includes(name));
    return { step, task, key, isEnabled: (step.when ?? []).every(holds), isDone: visited.has(key) };
  }
  return steps.flatMap((step, at) => {
    if (!step.each) return [place(step)];
    const { id } = step.each;
    if (steps[at - 1]?.each?.id === id) return [];
    const listed = getOwnProperty(state.tasks, id);
    const tasks = listed?.length ? listed : [undefined];
    const group = steps.filter(({ each }) => each?.id === id);
    return tasks.flatMap((task, count) => group.map((member) => place(member, task, count === 0)));
  });
}

/** The current place and those after it. Empty once the run has finished. */
export const remainingSteps = (workflow: Workflow, state: WorkflowState): PlannedStep[] =>
  planSteps(workflow, state).filter(({ isEnabled: isOn, isDone }) => isOn && !isDone);

/** The place that a step's id means now: for a repeated step, the current task's, else the nearest task's. */
export function findPlannedStep(workflow: Workflow, state: WorkflowState, id: string): PlannedStep | undefined {
  const plan = planSteps(workflow, state);
  const now = plan.findIndex(({ isEnabled: isOn, isDone }) => isOn && !isDone);
  const named = plan.filter(({ step }) => step.id === id);
  const current = plan[now];
  const sameTask = named.find(({ step, task }) => step.each?.id === current?.step.each?.id && task === current?.task);
  return sameTask ?? named.findLast((place) => now < 0 || plan.indexOf(place) < now) ?? named[0];
}

export const isStepDone = (workflow: Workflow, state: WorkflowState, id: string): boolean =>
  findPlannedStep(workflow, state, id)?.isDone ?? false;

/** Drops the visits from a step on. A `for_each` that lies wholly ahead again will read its tasks afresh. */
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
