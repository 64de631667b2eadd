// A file within the size limit can still cost the parser gigabytes. The lexer alone tells, in constant memory.
import { CST, Lexer } from 'yaml';
import type { YamlIssue } from './yaml-syntax.ts';

/** No smaller file can do harm, and the usual one is spared a second reading. */
const HARMLESS_LENGTH = 10_000;
const MAX = { depth: 100, aliases: 1000, tokens: 250_000 };

const FREE = new Set(['space', 'newline', 'comment']);
const FLOW: Record<string, number> = { '[': 1, '{': 1, ']': -1, '}': -1 };
/** What the lexer yields that is not in the text. */
const MARKS = new Set<string>([CST.DOCUMENT, CST.FLOW_END, CST.SCALAR]);

export function checkYamlLimits(text: string): YamlIssue | undefined {
  if (text.length <= HARMLESS_LENGTH) return undefined;
  let [offset, brackets, dashes, aliases, tokens] = [0, 0, 0, 0, 0];
  for (const token of new Lexer().lex(text)) {
    if (MARKS.has(token)) continue;
    const type = CST.tokenType(token) ?? '';
    brackets += FLOW[token.length === 1 ? token : ''] ?? 0;
    dashes = type === 'newline' ? 0 : dashes + Number(token === '-');
    aliases += Number(type === 'alias');
    tokens += Number(!FREE.has(type));
    const message =
      (brackets + dashes > MAX.depth && 'The file is nested too deeply, past the limit of 100 levels.') ||
      (brackets < -MAX.depth && 'This is not valid YAML: it closes brackets that were never opened.') ||
      (aliases > MAX.aliases && 'The file passes the limit of 1,000 aliases. Write the values out.') ||
      (tokens > MAX.tokens && 'The file passes the limit of 250,000 keys, values and signs.');
    if (message) return { offset, message };
    offset += token.length;
  }
  return undefined;
}
