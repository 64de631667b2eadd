import type { StepActionLoaders } from '../step-action.ts';

/** The actions that a step's `run` can name. Each is imported only when a step runs it. */
export const STEP_ACTIONS: StepActionLoaders = {
  classify: async () => (await import('./classify.ts')).classifyAction,
  'apply-truth': async () => (await import('./apply-truth.ts')).applyTruthAction,
  checks: async () => (await import('./checks.ts')).checksAction,
  'spec-lint': async () => (await import('./spec.ts')).specLintAction,
  trace: async () => (await import('./spec.ts')).traceAction,
  branch: async () => (await import('./branch.ts')).branchAction,
  commit: async () => (await import('./commit.ts')).commitAction,
  'open-pr': async () => (await import('./open-pr.ts')).openPrAction,
};
