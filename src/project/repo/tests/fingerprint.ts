import type { SourceText, Span } from './source-text.ts';

const TOKEN = /"_*"|[\w$]+|=>|[^\s;]/g;
/** After these, a parenthesis only groups, and formatters add and remove it. */
const BEFORE_GROUP = /^(?:assert|return|await|async|yield|in|not|and|or|=>|[^\w$)\]>!]|)$/;

/** The code's tokens, without what a formatter changes: spacing, the kind of quotes, semicolons, last commas and grouping. */
export function fingerprintOf({ shape, code }: SourceText, { start, end }: Span): string {
  const tokens: string[] = [];
  const isGroup: boolean[] = [];
  let previous = '';
  for (const { 0: token, index } of shape.slice(start, end).matchAll(TOKEN)) {
    if (previous === ',' && /^[)\]}]/.test(token)) tokens.pop();
    if (token === '(') isGroup.push(BEFORE_GROUP.test(previous));
    previous = token;
    if (token === '(' ? isGroup.at(-1) : token === ')' && isGroup.pop()) continue;
    const isString = token.length > 1 && token.startsWith('"');
    const text = isString ? code.slice(start + index + 1, start + index + token.length - 1) : '';
    tokens.push(isString ? `"${text.replace(/\\(['"`])/g, '$1').replace(/\n[ \t]*/g, '\n')}"` : token);
  }
  return tokens.join(' ');
}
