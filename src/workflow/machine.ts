// The state machine. It is pure: (definition, state, evidence) → next.
import { type Problem, run } from '../base/problem.ts';
import { commandLine } from '../base/text.ts';
import type { Step, Workflow } from './workflow.ts';

interface Visit {
  step: string;
  outcome: 'completed';
  /** Milliseconds since the epoch, as are all times here. */
  endedAt: number;
}

/** What a person said of a step's files. */
export interface Decision {
  step: string;
  approved: boolean;
  /** What the files were found by, so that one added later shows. */
  patterns: string[];
  /** A digest of each file, by path. */
  files: Record<string, string>;
  remark?: string;
  at: number;
}

export interface Reopening {
  step: string;
  by: 'agent' | 'person';
  reason: string;
  at: number;
}

/** The position is not stored: it is the first step with no visit, so dropping visits reopens steps. */
export interface RunState {
  startedAt: number;
  visits: Visit[];
  /** The latest on each step. */
  decisions?: Decision[];
  reopenings?: Reopening[];
  /** Steps that were completed at some time, reopened or not. */
  passed?: string[];
  /** The modifiers that are on. */
  modifiers?: string[];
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

export const stepOpenedAt = (state: RunState): number =>
  Math.max(state.visits.at(-1)?.endedAt ?? state.startedAt, state.reopenings?.at(-1)?.at ?? 0);

export const decisionOn = (state: RunState, id: string): Decision | undefined =>
  state.decisions?.find(({ step }) => step === id);

export const decided = (state: RunState, decision: Decision): RunState => ({
  ...state,
  decisions: [...(state.decisions ?? []).filter(({ step }) => step !== decision.step), decision],
});

/** Makes a step current again, with those after it still to do. */
export function rewound(state: RunState, id: string): RunState {
  const position = state.visits.findIndex(({ step }) => step === id);
  return position < 0 ? state : { ...state, visits: state.visits.slice(0, position) };
}

export const reopened = (state: RunState, reopening: Reopening): RunState => ({
  ...rewound(state, reopening.step),
  reopenings: [...(state.reopenings ?? []), reopening],
});

export const completing = (step: Step): string => run('strut-workflow', 'complete', step.id);

export const past = (state: RunState, step: Step, now: number): RunState => ({
  ...state,
  visits: [...state.visits, { step: step.id, outcome: 'completed', endedAt: now }],
  passed: [...new Set(state.passed).add(step.id)],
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

/** How often an agent may reopen one step in a run. */
const BACK_BUDGET = 3;

export const goingBack = (id: string): string => `run \`${commandLine('strut-workflow', 'back', id)} --reason 'WHY'\``;

export function back(state: RunState, reopening: Reopening, unmet: Problem[]): Transition {
  const { step: id, by } = reopening;
  if (!isDone(state, id)) {
    return { refused: [{ problem: `Step ${id} is not done yet.`, next: run('strut-workflow', 'status') }] };
  }
  const spent = state.reopenings?.filter((earlier) => earlier.step === id && earlier.by === 'agent').length ?? 0;
  if (by === 'agent' && spent >= BACK_BUDGET) {
    const problem = `Step ${id} has been reopened ${spent} times, which is its budget.`;
    return { refused: [{ problem, next: `stop, and ask the person to ${goingBack(id)} in their own terminal` }] };
  }
  return unmet.length > 0 ? { refused: unmet } : { state: reopened(state, reopening) };
}
