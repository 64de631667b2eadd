/**
 * A group holds the tokens between two brackets, and its text is the opening bracket. An interpolated string is a
 * group whose text is `"`. A line break that ends a statement becomes the symbol `;`.
 */
export interface CodeToken {
  type: 'name' | 'symbol' | 'string' | 'group';
  text: string;
  items: CodeToken[];
  /** On a line break: how far the next line is indented. */
  indent?: number;
}

export const makeToken = (type: CodeToken['type'], text: string): CodeToken => ({ type, text, items: [] });

export const makeGroup = (bracket: string, items: CodeToken[]): CodeToken => ({ type: 'group', text: bracket, items });

export type TokenPredicate = (token: CodeToken | undefined) => boolean;

/** Matches any of these space-separated names, symbols or brackets. A string literal never matches. */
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

/** The tokens before and after the first separator. Undefined if there is none. */
export function splitAtFirst(tokens: CodeToken[], separates: TokenPredicate): [CodeToken[], CodeToken[]] | undefined {
  const at = tokens.findIndex(separates);
  return at < 0 ? undefined : [tokens.slice(0, at), tokens.slice(at + 1)];
}
