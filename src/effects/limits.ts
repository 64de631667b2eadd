// Limits that the interpreters share, so that a short command cannot keep strut busy for long.
import { BadInput } from '../shared/errors.ts';

/** How deeply brackets, substitutions, functions and scripts may nest. */
export const MAX_DEPTH = 64;
/** After this many steps, a shell's loops, functions and scripts are no longer followed. */
export const MAX_SHELL_STEPS = 10_000;

export const nestingLimitError = (): BadInput =>
  new BadInput(`The command is nested past the limit of ${MAX_DEPTH} levels. Split it into simpler commands.`);

/** Inline code is too deep or too long to follow. The effects found until then are kept. */
export class AnalysisLimitError extends Error {}
