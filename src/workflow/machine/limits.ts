import type { Workflow, WorkflowLimits } from '../definition/workflow.ts';
import { type BudgetUsage, stepOpenedAt, type WorkflowState } from './state.ts';

export const usageOf = (state: WorkflowState): BudgetUsage => state.usage ?? { rounds: {}, usd: 0, ms: 0 };

export const withUsage = (state: WorkflowState, more: Partial<BudgetUsage>): WorkflowState => ({
  ...state,
  usage: { ...usageOf(state), ...more },
});

export const countIterations = (state: WorkflowState): number =>
  Object.values(usageOf(state).rounds).reduce((sum, count) => sum + count, 0);

const BREACHES: { [Name in keyof WorkflowLimits]-?: (limit: number, state: WorkflowState) => string | false } = {
  iterations: (limit, state) =>
    countIterations(state) > limit && `The run has been sent back more than its limit of ${limit} times.`,
  cost_usd: (limit, state) => usageOf(state).usd >= limit && `The run has spent its limit of $${limit}.`,
  minutes: (limit, state) => usageOf(state).ms >= limit * 60_000 && `The run has used its limit of ${limit} minutes.`,
  no_progress: (limit, state) => (usageOf(state).stuck?.repeats ?? 0) >= limit && 'The last round changed nothing.',
};

/** Halts a run that is past one of its limits. */
export function haltIfOverLimit({ limits = {} }: Workflow, state: WorkflowState): WorkflowState {
  const breaches = Object.entries(limits).map(([name, limit]) => BREACHES[name as keyof WorkflowLimits](limit, state));
  const halt = state.halt ?? breaches.find((breach) => breach !== false);
  return halt ? { ...state, halt } : state;
}

const uncounted = (state: WorkflowState, now: number): number =>
  now - Math.max(stepOpenedAt(state), usageOf(state).countedTo ?? 0);

/** Counts the current step's time up to now, unless it was spent waiting. */
export const addElapsedTime = (state: WorkflowState, now: number, idle: boolean): WorkflowState =>
  withUsage(state, { ms: usageOf(state).ms + (idle ? 0 : uncounted(state, now)), countedTo: now });

export const addCost = (workflow: Workflow, state: WorkflowState, usd: number): WorkflowState =>
  haltIfOverLimit(workflow, withUsage(state, { usd: usageOf(state).usd + usd }));

export const remainingBudget = (
  { limits = {} }: Workflow,
  state: WorkflowState,
  now: number,
): { usd: number; ms: number } => ({
  usd: (limits.cost_usd ?? Number.POSITIVE_INFINITY) - usageOf(state).usd,
  ms: (limits.minutes ?? Number.POSITIVE_INFINITY) * 60_000 - usageOf(state).ms - uncounted(state, now),
});

/** A person lets the run go on, with its budgets and limits as new. */
export const clearHalt = ({
  halt: _halt,
  usage: _usage,
  pausedAfter: _paused,
  ...state
}: WorkflowState): WorkflowState => state;
