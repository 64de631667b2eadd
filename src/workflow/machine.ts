// The state machine. It is pure: (definition, state, evidence) → next.
import { type Problem, run } from '../base/problem.ts';
import type { Step, Workflow } from './schema.ts';

interface Visit {
  step: string;
  outcome: 'completed';
  /** Milliseconds since the epoch, as are all times here. */
  endedAt: number;
}

/** The position is not stored: it is the first step with no visit, so dropping visits reopens steps. */
export interface RunState {
  startedAt: number;
  visits: Visit[];
}

export interface Evidence {
  now: number;
  /** What the current step still lacks. */
  unmet: Problem[];
}

export type Transition = { state: RunState } | { refused: Problem[] };

export const begin = (now: number): RunState => ({ startedAt: now, visits: [] });

export const isDone = (state: RunState, id: string): boolean => state.visits.some(({ step }) => step === id);

/** The current step and those after it. Empty once the run has finished. */
export function stepsAhead(workflow: Workflow, state: RunState): Step[] {
  const visited = new Set(state.visits.map(({ step }) => step));
  return workflow.steps.filter(({ id }) => !visited.has(id));
}

export const stepOpenedAt = (state: RunState): number => state.visits.at(-1)?.endedAt ?? state.startedAt;

export const completing = (step: Step): string => run('strut-workflow', 'complete', step.id);

export const past = (state: RunState, step: Step, now: number): RunState => ({
  ...state,
  visits: [...state.visits, { step: step.id, outcome: 'completed', endedAt: now }],
});

/** Ends the current step. Where the caller names a step, it must be that one. */
export function complete(workflow: Workflow, state: RunState, { now, unmet }: Evidence, named?: string): Transition {
  const [step] = stepsAhead(workflow, state);
  if (!step) return { refused: [{ problem: 'Every step is done.', next: run('strut-workflow', 'list') }] };
  if (named !== undefined && named !== step.id) {
    const standing = isDone(state, named) ? 'is already done' : 'is out of order';
    const problem = `Step ${named} ${standing}: the current step is ${step.id}.`;
    return { refused: [...unmet, { problem, next: completing(step) }] };
  }
  if (unmet.length > 0) return { refused: unmet };
  return { state: past(state, step, now) };
}
