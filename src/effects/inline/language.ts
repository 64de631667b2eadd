import type { Reader } from './reader.ts';
import type { Token } from './token.ts';
import type { Lexicon } from './tokenize.ts';
import type { Value } from './values.ts';

/** What a library call does and gives. A method gets its receiver first. */
export type Behaviour = (args: Value[], reader: Reader) => Value | undefined;

/** Keys are names with spaces between. `<path>.unlink` is a method of a kind of value. */
export type Library = Record<string, Behaviour>;

export interface Language {
  lexicon: Lexicon;
  /** Gives the tokens the shape of JavaScript's. */
  shape?(tokens: Token[]): Token[];
  /** The one spelling that the tables use for a name. */
  canonical?(name: string): string;
  calls: Library;
  /** Names and members that have a value without being called. */
  properties?: Library;
  /** A dot joins strings, and members follow `->`. */
  dotJoins?: boolean;
}

export function lookUp(library: Library | undefined, name: string): Behaviour | undefined {
  return library && Object.hasOwn(library, name) ? library[name] : undefined;
}

/** Gives each name in a key an entry of its own. */
export const library = (table: Library): Library =>
  Object.fromEntries(
    Object.entries(table).flatMap(([names, behaviour]) => names.split(/\s+/).map((name) => [name, behaviour])),
  );
