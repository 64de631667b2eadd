// The modifiers of the short path that a small change takes through the `strut` workflow.
import { hasModifiers } from '../outputs.ts';
import { setModifiers, type WorkflowState } from './state.ts';

/** A person asked for every step. */
export const FULL = 'full';
/** The scanner wrote the spec, so the steps that would write and review one are skipped. */
export const DRAFTED = 'drafted';
/** The change is still small, so it gets one review. This can go off later, without undoing the spec's approval. */
export const SHORT = 'short';

/** The person switched on a modifier that calls for more care, so the spec is written and reviewed in full. */
export const leaveShortPath = (state: WorkflowState): WorkflowState =>
  hasModifiers(state, [DRAFTED]) ? setModifiers(state, { [DRAFTED]: false, [SHORT]: false }) : state;
