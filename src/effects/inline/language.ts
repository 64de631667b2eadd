import { underNames } from '../collections.ts';
import type { CodeEvaluator } from './code-evaluator.ts';
import type { CodeToken } from './token.ts';
import type { LexerRules } from './tokenize.ts';
import type { CodeValue } from './values.ts';

/** Reports a library call's effects, and returns its value. A method gets its receiver as the first argument. */
export type LibraryHandler = (args: CodeValue[], evaluator: CodeEvaluator) => CodeValue | undefined;

/** Handlers by name. A name such as `<path>.unlink` is a method of that kind of value. */
export type LibraryTable = Record<string, LibraryHandler>;

export interface Language {
  lexer: LexerRules;
  /** Rewrites blocks and calls in JavaScript's form. */
  normalizeSyntax?(tokens: CodeToken[]): CodeToken[];
  /** Maps a name's variants, such as `node:fs` and `fs`, to the one that the tables use. */
  canonicalName?(name: string): string;
  calls: LibraryTable;
  /** Names and members that have a value without being called. */
  properties?: LibraryTable;
  /** A dot joins strings, and members follow `->`. */
  dotConcatenates?: boolean;
}

/** Builds a table from one whose keys are space-separated lists of names. */
export const defineLibrary = (table: LibraryTable): LibraryTable =>
  Object.assign({}, ...Object.entries(table).map(([names, handler]) => underNames(names, handler)));
