// Shell wildcard patterns, as used in globs, `case` and `${name#pattern}`.
import { ignoreError } from '../shared/errors.ts';

/** More wildcards than this could keep a regular expression busy for minutes. */
const MAX_WILDCARDS = 6;
/** A longer regular expression may compile, and then throw when it is first used. */
export const MAX_PATTERN_LENGTH = 4096;
const TOKEN = /\\(.)|\[([!^]?)(\]?(?:\[:\w+:\]|[^\]]){0,200})\]|([?*+@!])\(([^()]{0,500})\)|\*+|./gs;
const CLASSES: Record<string, string> = {
  alpha: 'a-zA-Z',
  digit: '0-9',
  alnum: 'a-zA-Z0-9',
  upper: 'A-Z',
  lower: 'a-z',
  space: '\\s',
};

const escapeRegExp = (text: string) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

/** Escapes wildcards, giving a pattern that matches only this text. */
export const quotePattern = (text: string): string => text.replace(/[\\*?[\]()|]/g, '\\$&');

export const unquotePattern = (pattern: string): string => pattern.replace(/\\(.)/gs, '$1');

export const hasWildcard = (pattern: string): boolean => /[*?]|\[.+\]|[+@!]\(/s.test(pattern.replace(/\\./gs, '_'));

function regExpSource(pattern: string): string {
  return pattern.replace(TOKEN, (token, escaped, not, set, operator, choices: string) => {
    if (set) {
      const members = set.replace(/\[:(\w+):\]|^\]/g, (_: string, name?: string) => (name ? CLASSES[name] : '\\]'));
      return `[${not && '^'}${members}]`;
    }
    if (operator) {
      const group = `(?:${choices.split('|').map(regExpSource).join('|')})`;
      return operator === '!' ? `(?!${group}$).*` : group + operator.replace('@', '');
    }
    if (token.startsWith('*')) return '.*';
    return token === '?' ? '.' : escapeRegExp(escaped ?? token);
  });
}

/** Matches a whole string as `case` does, so `*` crosses slashes. Undefined if invalid or too costly to match. */
export function patternToRegExp(pattern: string, flags = ''): RegExp | undefined {
  if (pattern.length > MAX_PATTERN_LENGTH) return undefined;
  const source = regExpSource(pattern);
  if (source.split('.*').length > MAX_WILDCARDS + 1) return undefined;
  return ignoreError(() => new RegExp(`^${source}$`, `s${flags}`));
}
