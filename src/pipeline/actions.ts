import type { Actions } from '../workflow/action.ts';

/** Each is loaded when a step runs it. */
export const ACTION_TABLE: Actions = {
  classify: async () => (await import('./classify.ts')).classify,
  'apply-truth': async () => (await import('./apply-truth.ts')).applyTruth,
  checks: async () => (await import('./checks.ts')).checks,
  'spec-lint': async () => (await import('./spec.ts')).specLint,
  trace: async () => (await import('./spec.ts')).trace,
  branch: async () => (await import('./branch.ts')).branch,
  commit: async () => (await import('./commit.ts')).commit,
  'open-pr': async () => (await import('./open-pr.ts')).openPr,
};
