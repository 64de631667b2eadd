// A run's stored state. The current step is not stored: it is the first planned step that is missing from `visits`.
import { run } from '../../shared/problem.ts';
import { shellJoin } from '../../shared/text.ts';
import type { WorkflowStep } from '../definition/workflow.ts';

export interface CompletedStep {
  step: string;
  task?: string;
  /** Milliseconds since the epoch, as are all times here. */
  endedAt: number;
  /** A review's verdict, and the hash of the code that was reviewed. */
  verdict?: string;
  codeHash?: string;
  /** The same hash without the documents that `apply-truth` updates after the review. */
  hashBeforeTruth?: string;
  /** What the step's actions returned, such as a pull request's URL. */
  result?: string;
}

/** A person's approval or rejection of a step's files. */
export interface ApprovalDecision {
  step: string;
  approved: boolean;
  /** The patterns that matched the files, so that a file added later voids the approval too. */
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
  /** How often each planned step has sent the run back, by its key. */
  rounds: Record<string, number>;
  usd: number;
  ms: number;
  /** The time up to which the current step has been counted in `ms`, or skipped as idle. */
  countedTo?: number;
  /** The step and work hash at the last send-back, and how many times in a row they have recurred since. */
  stuck?: { sight: string; repeats: number };
}

export interface WorkflowState {
  startedAt: number;
  /** The completed steps. Reopening a step removes it and the later ones. */
  visits: CompletedStep[];
  /** The latest decision on each step. */
  decisions?: ApprovalDecision[];
  reopenings?: StepReopening[];
  /** The keys of the planned steps that were ever completed, even if they were reopened later. */
  passed?: string[];
  /** The modifiers that are on. */
  modifiers?: string[];
  /** Modifiers that a person set, each with the paths that called for it at that time. */
  overrides?: Record<string, string[]>;
  /** For each `for_each` that the run has reached, the tasks that were open then. */
  tasks?: Record<string, RunTask[]>;
  usage?: BudgetUsage;
  /** The last review that passed: a hash of the code and spec that it saw, and who gave it. */
  reviewed?: { key: string; fingerprint?: string; agents: string[] };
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
