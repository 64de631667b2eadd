// A run's environment and input. They may hold secrets, so they are kept apart from its effect, which is shown and logged.
import type { RunEffect } from './effect.ts';
import type { ProgramCall } from './program-call.ts';

type RunProcess = Pick<ProgramCall, 'env' | 'stdin'>;

const processes = new WeakMap<RunEffect, RunProcess>();

export const recordProcess = (run: RunEffect, given: RunProcess): void => void processes.set(run, given);

/** Undefined for a builtin or a function of the shell. */
export const processOf = (run: RunEffect): RunProcess | undefined => processes.get(run);
