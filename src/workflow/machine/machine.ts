// A run's state. The position is not stored: it is the first place with no visit, so dropping visits reopens steps.
import { run } from '../../base/problem.ts';
import { commandLine } from '../../base/text.ts';
import type { Step } from '../definition/workflow.ts';

export interface Visit {
  step: string;
  task?: string;
  /** Milliseconds since the epoch, as are all times here. */
  endedAt: number;
  /** A review's verdict, and the code that it was of. */
  verdict?: string;
  codeHash?: string;
  /** That code less the documents which `apply-truth` adds to after the review. */
  hashBeforeTruth?: string;
  /** What the engine's own actions gave, such as a pull request's address. */
  result?: string;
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
  by: 'agent' | 'person' | 'engine';
  reason: string;
  at: number;
}

export interface RunTask {
  id: string;
  title: string;
}

/** What has been used since the start, or since a person last lifted a halt. */
export interface Usage {
  /** How often each place has sent the run back. */
  rounds: Record<string, number>;
  usd: number;
  ms: number;
  /** Up to when the current step's time has been counted, or is not to be. */
  countedTo?: number;
  /** What the last sending back saw, and how often in a row it has seen that again. */
  stuck?: { sight: string; repeats: number };
}

export interface RunState {
  startedAt: number;
  visits: Visit[];
  /** The latest on each step. */
  decisions?: Decision[];
  reopenings?: Reopening[];
  /** Places that were completed at some time, reopened or not. */
  passed?: string[];
  /** The modifiers that are on. */
  modifiers?: string[];
  /** Modifiers that a person set, each with the paths that they knew of. */
  overrides?: Record<string, string[]>;
  /** For each `for_each` that the run has reached, the tasks that were open then. */
  tasks?: Record<string, RunTask[]>;
  usage?: Usage;
  /** Why the run waits for a person. */
  halt?: string;
  /** The step after which `--step` has paused it. */
  pausedAfter?: string;
}

export const begin = (now: number): RunState => ({ startedAt: now, visits: [] });

export const stepOpenedAt = (state: RunState): number =>
  Math.max(state.visits.at(-1)?.endedAt ?? state.startedAt, state.reopenings?.at(-1)?.at ?? 0);

export const decisionOn = (state: RunState, id: string): Decision | undefined =>
  state.decisions?.find(({ step }) => step === id);

export const decided = (state: RunState, decision: Decision): RunState => ({
  ...state,
  decisions: [...(state.decisions ?? []).filter(({ step }) => step !== decision.step), decision],
});

export function switched(state: RunState, changes: Record<string, boolean>): RunState {
  const names = new Set([...(state.modifiers ?? []), ...Object.keys(changes)]);
  return { ...state, modifiers: [...names].filter((name) => changes[name] !== false) };
}

export const completing = (step: Step): string => run('strut-workflow', 'complete', step.id);

export const goingBack = (id: string): string => `run \`${commandLine('strut-workflow', 'back', id)} --reason 'WHY'\``;
