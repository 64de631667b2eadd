import type { CodeEvaluator } from './code-evaluator.ts';
import type { CodeToken } from './token.ts';
import type { LexerRules } from './tokenize.ts';
import type { CodeValue } from './values.ts';

/** What a library call does and gives. A method gets its receiver first. */
export type LibraryHandler = (args: CodeValue[], reader: CodeEvaluator) => CodeValue | undefined;

/** Keys are names with spaces between. `<path>.unlink` is a method of a kind of value. */
export type LibraryTable = Record<string, LibraryHandler>;

export interface Language {
  lexicon: LexerRules;
  /** Gives the tokens the shape of JavaScript's. */
  normalizeSyntax?(tokens: CodeToken[]): CodeToken[];
  /** The one spelling that the tables use for a name. */
  canonicalName?(name: string): string;
  calls: LibraryTable;
  /** Names and members that have a value without being called. */
  properties?: LibraryTable;
  /** A dot joins strings, and members follow `->`. */
  dotConcatenates?: boolean;
}

export function findLibraryHandler(library: LibraryTable | undefined, name: string): LibraryHandler | undefined {
  return library && Object.hasOwn(library, name) ? library[name] : undefined;
}

/** Gives each name in a key an entry of its own. */
export const defineLibrary = (table: LibraryTable): LibraryTable =>
  Object.fromEntries(
    Object.entries(table).flatMap(([names, behaviour]) => names.split(/\s+/).map((name) => [name, behaviour])),
  );
