// What is known about a word whose text is not: which variables and programs it comes from.

import type { Source } from '../data-flow.ts';
import { UNKNOWN } from '../program-call.ts';

export interface Origin {
  /** The text, with a `mark` in place of each variable that may be empty. */
  template: string;
  sources: readonly Source[];
  /** It is one expansion without quotes, so an empty value leaves no argument at all. */
  mayVanish?: boolean;
}

/** Stands for a variable in a template. Without a name, it stands for a command's output. */
export const mark = (name = ''): string => `\ue000${name}\ue001`;

export const MARKS = /\ue000(\w*)\ue001/g;

export const markedNames = (template: string): string[] =>
  [...template.matchAll(MARKS)].flatMap(([, name]) => name || []);

/** The word as a program's `run` effect has it. */
export const withoutMarks = (template: string): string => template.replace(MARKS, UNKNOWN);

export const sourcesOf = (origins: readonly Origin[]): Source[] => [
  ...new Set(origins.flatMap(({ sources }) => sources)),
];

/** Keyed by a variable's items, so that an origin follows its value into subshells and ends with the next assignment. */
export const valueOrigins = new WeakMap<readonly string[], Origin>();

/** The same for a function's arguments. */
export const argumentOrigins = new WeakMap<readonly string[], (Origin | undefined)[]>();
