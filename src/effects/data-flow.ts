// Where the output of each program in a command line goes, and which variables of the environment it is given.
// It is kept beside the effects because it links them to each other, and effects are printed and copied as plain data.

import { getOrCompute } from '../shared/lazy.ts';
import type { Effect, ReadEffect, RunEffect } from './effect.ts';

/** A variable whose value the command line does not spell out. */
export interface VariableUse {
  kind: 'variable';
  name: string;
  /** As in `${NAME:-text}`. */
  hasDefault?: boolean;
}

/** Where text comes from. A read is a source only as the input of a redirection. */
export type Source = RunEffect | ReadEffect | VariableUse;

export type Destination =
  { kind: 'screen' } | { kind: 'file'; path: string } | { kind: 'input' | 'argument'; run: RunEffect };

/** So few characters of a credential only tell which one it is. */
export const MAX_GLIMPSE = 12;

export const SCREEN: Destination = { kind: 'screen' };

const destinations = new WeakMap<Source, Destination[]>();
const variables = new WeakMap<RunEffect, VariableUse[]>();

/** The here-document or here-string that a program reads. */
export const hereTexts = new WeakMap<RunEffect, string>();

/** Empty for output that is thrown away, or kept in a variable that no program is given. */
export const destinationsOf = (source: Source): readonly Destination[] => destinations.get(source) ?? [SCREEN];

export const variablesGivenTo = (run: RunEffect): readonly VariableUse[] => variables.get(run) ?? [];

/** The runs among these effects, without the wrappers that only start them. */
export const programsIn = (effects: readonly Effect[]): RunEffect[] =>
  effects.filter((effect) => effect.kind === 'run').filter(({ wraps }) => !wraps);

export const inputsOf = (effects: readonly Effect[]): Destination[] =>
  programsIn(effects).map((run) => ({ kind: 'input', run }));

/** Sends on the output of those programs that no inner pipe or redirection has taken, and returns them. */
export function routeOutput(effects: readonly Effect[], to: readonly Destination[]): RunEffect[] {
  const runs = programsIn(effects).filter((run) => !destinations.has(run));
  for (const run of runs) destinations.set(run, [...to]);
  return runs;
}

/** Records that a program is given text from these sources. */
export function giveTo(run: RunEffect, kind: 'input' | 'argument', sources: readonly Source[]): void {
  for (const source of sources) {
    // Each use of a variable is a source of its own, so that it has just this destination.
    const own = source.kind === 'variable' ? { ...source } : source;
    getOrCompute(destinations, own, () => []).push({ kind, run });
    if (own.kind === 'variable') getOrCompute(variables, run, () => []).push(own);
  }
}
