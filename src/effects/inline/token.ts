/**
 * A group holds what stood between brackets, and its text is the opening one. A string with holes is a group whose
 * text is `"`. A line break that ends a statement is the mark `;`.
 */
export interface Token {
  type: 'name' | 'mark' | 'string' | 'group';
  text: string;
  items: Token[];
  /** On a line break: how far the next line is indented. */
  indent?: number;
}

export const token = (type: Token['type'], text: string, items: Token[] = []): Token => ({ type, text, items });

export const group = (bracket: string, items: Token[]): Token => token('group', bracket, items);

export type Test = (token: Token | undefined) => boolean;

/** Tests for any of these names, marks or brackets, given with spaces between. A string never passes. */
export function oneOf(texts: string): Test {
  const wanted = new Set(texts.split(' '));
  return (token) => token !== undefined && token.type !== 'string' && wanted.has(token.text);
}

export const is = (token: Token | undefined, text: string): boolean => token?.text === text && token.type !== 'string';

export const isComma = oneOf(',');

/** The runs of tokens between separators, empty ones too. */
export function split(tokens: Token[], separates: Test): Token[][] {
  const parts: Token[][] = [[]];
  for (const next of tokens) {
    if (separates(next)) parts.push([]);
    else parts.at(-1)?.push(next);
  }
  return parts;
}

/** The entries of a list, an object or a call. */
export const entries = (tokens: Token[]): Token[][] =>
  split(tokens, isComma)
    .map((entry) => entry.filter((next) => !is(next, ';')))
    .filter((entry) => entry.length);

/** What stands on each side of the first separator. */
export function around(tokens: Token[], separates: Test): [Token[], Token[]] | undefined {
  const at = tokens.findIndex(separates);
  return at < 0 ? undefined : [tokens.slice(0, at), tokens.slice(at + 1)];
}

/** The code is too deep or too long to follow. What was found until then stands. */
export class GaveUp extends Error {}

export const MAX_DEPTH = 64;
