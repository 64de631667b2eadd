import type { Limits, Workflow } from '../definition/workflow.ts';
import { type RunState, stepOpenedAt, type Usage } from './machine.ts';

export const usageOf = (state: RunState): Usage => state.usage ?? { rounds: {}, usd: 0, ms: 0 };

export const using = (state: RunState, more: Partial<Usage>): RunState => ({
  ...state,
  usage: { ...usageOf(state), ...more },
});

export const iterationsOf = (state: RunState): number =>
  Object.values(usageOf(state).rounds).reduce((sum, count) => sum + count, 0);

const BREACHES: { [Name in keyof Limits]-?: (limit: number, state: RunState) => string | false } = {
  iterations: (limit, state) =>
    iterationsOf(state) > limit && `The run has been sent back more than its limit of ${limit} times.`,
  cost_usd: (limit, state) => usageOf(state).usd >= limit && `The run has spent its limit of $${limit}.`,
  minutes: (limit, state) => usageOf(state).ms >= limit * 60_000 && `The run has used its limit of ${limit} minutes.`,
  no_progress: (limit, state) => (usageOf(state).stuck?.repeats ?? 0) >= limit && 'The last round changed nothing.',
};

/** Halts a run that is past one of its limits. */
export function withinLimits({ limits = {} }: Workflow, state: RunState): RunState {
  const breaches = Object.entries(limits).map(([name, limit]) => BREACHES[name as keyof Limits](limit, state));
  const halt = state.halt ?? breaches.find((breach) => breach !== false);
  return halt ? { ...state, halt } : state;
}

const uncounted = (state: RunState, now: number): number =>
  now - Math.max(stepOpenedAt(state), usageOf(state).countedTo ?? 0);

/** Counts the current step's time up to now, unless it was spent waiting. */
export const clocked = (state: RunState, now: number, idle: boolean): RunState =>
  using(state, { ms: usageOf(state).ms + (idle ? 0 : uncounted(state, now)), countedTo: now });

export const spent = (workflow: Workflow, state: RunState, usd: number): RunState =>
  withinLimits(workflow, using(state, { usd: usageOf(state).usd + usd }));

export const leftOf = ({ limits = {} }: Workflow, state: RunState, now: number): { usd: number; ms: number } => ({
  usd: (limits.cost_usd ?? Number.POSITIVE_INFINITY) - usageOf(state).usd,
  ms: (limits.minutes ?? Number.POSITIVE_INFINITY) * 60_000 - usageOf(state).ms - uncounted(state, now),
});

/** A person lets the run go on, with its budgets and limits as new. */
export const lifted = ({ halt: _halt, usage: _usage, pausedAfter: _paused, ...state }: RunState): RunState => state;
