import type { Workflow, WorkflowLimits } from '../definition/workflow.ts';
import { type BudgetUsage, stepOpenedAt, type WorkflowState } from './state.ts';

export const usageOf = (state: WorkflowState): BudgetUsage => state.usage ?? { rounds: {}, usd: 0, ms: 0 };

export const withUsage = (state: WorkflowState, more: Partial<BudgetUsage>): WorkflowState => ({
  ...state,
  usage: { ...usageOf(state), ...more },
});

/** How often the run has been sent back, by all steps together. */
export const countIterations = (state: WorkflowState): number =>
  Object.values(usageOf(state).rounds).reduce((sum, count) => sum + count, 0);

/** For each limit, the reason to halt once it is reached. */
const LIMIT_CHECKS: { [Name in keyof WorkflowLimits]-?: (limit: number, state: WorkflowState) => string | false } = {
  iterations: (limit, state) =>
    countIterations(state) > limit && `The run has been sent back more than its limit of ${limit} times.`,
  cost_usd: (limit, state) => usageOf(state).usd >= limit && `The run has spent its limit of $${limit}.`,
  minutes: (limit, state) => usageOf(state).ms >= limit * 60_000 && `The run has used its limit of ${limit} minutes.`,
  no_progress: (limit, state) => (usageOf(state).stuck?.repeats ?? 0) >= limit && 'The last round changed nothing.',
};

/** Halts a run that is past one of its limits. */
export function haltIfOverLimit({ limits = {} }: Workflow, state: WorkflowState): WorkflowState {
  const breaches = Object.entries(limits).map(([name, max]) => LIMIT_CHECKS[name as keyof WorkflowLimits](max, state));
  const halt = state.halt ?? breaches.find((breach) => breach !== false);
  return halt ? { ...state, halt } : state;
}

const uncountedMs = (state: WorkflowState, now: number): number =>
  now - Math.max(stepOpenedAt(state), usageOf(state).countedTo ?? 0);

/** Adds the current step's time so far to the usage. Idle time, such as a wait for a person, is skipped instead. */
export const addElapsedTime = (state: WorkflowState, now: number, wasIdle: boolean): WorkflowState =>
  withUsage(state, { ms: usageOf(state).ms + (wasIdle ? 0 : uncountedMs(state, now)), countedTo: now });

export const addCost = (workflow: Workflow, state: WorkflowState, usd: number): WorkflowState =>
  haltIfOverLimit(workflow, withUsage(state, { usd: usageOf(state).usd + usd }));

/** The money and time left until the run halts. Infinite where there is no limit. */
export const remainingBudget = ({ limits = {} }: Workflow, state: WorkflowState, now: number) => ({
  usd: (limits.cost_usd ?? Number.POSITIVE_INFINITY) - usageOf(state).usd,
  ms: (limits.minutes ?? Number.POSITIVE_INFINITY) * 60_000 - usageOf(state).ms - uncountedMs(state, now),
});

/** Lets a halted or paused run go on, with its usage reset to zero. */
export const clearHalt = ({ halt, usage, pausedAfter, ...state }: WorkflowState): WorkflowState => state;
