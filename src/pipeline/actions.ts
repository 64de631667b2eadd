import type { Actions } from '../workflow/action.ts';

/** Each is loaded when a step runs it. */
export const ACTION_TABLE: Actions = {
  classify: async () => (await import('./classify.ts')).classify,
  'apply-truth': async () => (await import('./apply-truth.ts')).applyTruth,
};
