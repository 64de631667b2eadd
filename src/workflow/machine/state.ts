// A run's state. The position is not stored: it is the first place with no visit, so dropping visits reopens steps.
import { run } from '../../shared/problem.ts';
import { shellJoin } from '../../shared/text.ts';
import type { WorkflowStep } from '../definition/workflow.ts';

export interface CompletedStep {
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
export interface ApprovalDecision {
  step: string;
  approved: boolean;
  /** What the files were found by, so that one added later shows. */
  patterns: string[];
  /** A digest of each file, by path. */
  files: Record<string, string>;
  remark?: string;
  at: number;
}

export interface StepReopening {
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
export interface BudgetUsage {
  /** How often each place has sent the run back. */
  rounds: Record<string, number>;
  usd: number;
  ms: number;
  /** Up to when the current step's time has been counted, or is not to be. */
  countedTo?: number;
  /** What the last sending back saw, and how often in a row it has seen that again. */
  stuck?: { sight: string; repeats: number };
}

export interface WorkflowState {
  startedAt: number;
  visits: CompletedStep[];
  /** The latest on each step. */
  decisions?: ApprovalDecision[];
  reopenings?: StepReopening[];
  /** Places that were completed at some time, reopened or not. */
  passed?: string[];
  /** The modifiers that are on. */
  modifiers?: string[];
  /** Modifiers that a person set, each with the paths that they knew of. */
  overrides?: Record<string, string[]>;
  /** For each `for_each` that the run has reached, the tasks that were open then. */
  tasks?: Record<string, RunTask[]>;
  usage?: BudgetUsage;
  /** Why the run waits for a person. */
  halt?: string;
  /** The step after which `--step` has paused it. */
  pausedAfter?: string;
}

export const initialWorkflowState = (now: number): WorkflowState => ({ startedAt: now, visits: [] });

export const stepOpenedAt = (state: WorkflowState): number =>
  Math.max(state.visits.at(-1)?.endedAt ?? state.startedAt, state.reopenings?.at(-1)?.at ?? 0);

export const decisionForStep = (state: WorkflowState, id: string): ApprovalDecision | undefined =>
  state.decisions?.find(({ step }) => step === id);

export const withDecision = (state: WorkflowState, decision: ApprovalDecision): WorkflowState => ({
  ...state,
  decisions: [...(state.decisions ?? []).filter(({ step }) => step !== decision.step), decision],
});

export function setModifiers(state: WorkflowState, changes: Record<string, boolean>): WorkflowState {
  const names = new Set([...(state.modifiers ?? []), ...Object.keys(changes)]);
  return { ...state, modifiers: [...names].filter((name) => changes[name] !== false) };
}

export const completeInstruction = (step: WorkflowStep): string => run('strut-workflow', 'complete', step.id);

export const goBackInstruction = (id: string): string =>
  `run \`${shellJoin('strut-workflow', 'back', id)} --reason 'WHY'\``;
