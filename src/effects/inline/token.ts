/**
 * A group holds what stood between brackets, and its text is the opening one. A string with holes is a group whose
 * text is `"`. A line break that ends a statement is the mark `;`.
 */
export interface CodeToken {
  type: 'name' | 'mark' | 'string' | 'group';
  text: string;
  items: CodeToken[];
  /** On a line break: how far the next line is indented. */
  indent?: number;
}

export const makeToken = (type: CodeToken['type'], text: string, items: CodeToken[] = []): CodeToken => ({
  type,
  text,
  items,
});

export const makeGroup = (bracket: string, items: CodeToken[]): CodeToken => makeToken('group', bracket, items);

export type TokenPredicate = (token: CodeToken | undefined) => boolean;

/** Tests for any of these names, marks or brackets, given with spaces between. A string never passes. */
export function tokenMatcher(texts: string): TokenPredicate {
  const wanted = new Set(texts.split(' '));
  return (token) => token !== undefined && token.type !== 'string' && wanted.has(token.text);
}

export const isToken = (token: CodeToken | undefined, text: string): boolean =>
  token?.text === text && token.type !== 'string';

export const isComma = tokenMatcher(',');

/** The runs of tokens between separators, empty ones too. */
export function splitTokens(tokens: CodeToken[], separates: TokenPredicate): CodeToken[][] {
  const parts: CodeToken[][] = [[]];
  for (const next of tokens) {
    if (separates(next)) parts.push([]);
    else parts.at(-1)?.push(next);
  }
  return parts;
}

/** The entries of a list, an object or a call. */
export const splitOnCommas = (tokens: CodeToken[]): CodeToken[][] =>
  splitTokens(tokens, isComma)
    .map((entry) => entry.filter((next) => !isToken(next, ';')))
    .filter((entry) => entry.length);

/** What stands on each side of the first separator. */
export function splitAtFirst(tokens: CodeToken[], separates: TokenPredicate): [CodeToken[], CodeToken[]] | undefined {
  const at = tokens.findIndex(separates);
  return at < 0 ? undefined : [tokens.slice(0, at), tokens.slice(at + 1)];
}

/** The code is too deep or too long to follow. What was found until then stands. */
export class AnalysisLimitError extends Error {}

export const MAX_CODE_DEPTH = 64;
