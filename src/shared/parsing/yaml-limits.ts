// A file within the size limit can still cost the parser gigabytes. The lexer can detect that in constant memory.
import { CST, Lexer } from 'yaml';
import type { YamlIssue } from './yaml-syntax.ts';

/** A shorter file cannot do harm, so most files are not read twice. */
const UNCHECKED_LENGTH = 10_000;
const MAX = { depth: 100, aliases: 1000, tokens: 250_000 };

const UNCOUNTED_TOKENS = new Set(['space', 'newline', 'comment']);
const BRACKET_DEPTH: Record<string, number> = { '[': 1, '{': 1, ']': -1, '}': -1 };
/** Markers that the lexer yields, but that take up no room in the text. */
const VIRTUAL_TOKENS = new Set<string>([CST.DOCUMENT, CST.FLOW_END, CST.SCALAR]);

export function checkYamlLimits(text: string): YamlIssue | undefined {
  if (text.length <= UNCHECKED_LENGTH) return undefined;
  let [offset, brackets, dashes, aliases, tokens] = [0, 0, 0, 0, 0];
  for (const token of new Lexer().lex(text)) {
    if (VIRTUAL_TOKENS.has(token)) continue;
    const type = CST.tokenType(token) ?? '';
    brackets += BRACKET_DEPTH[token.length === 1 ? token : ''] ?? 0;
    dashes = type === 'newline' ? 0 : dashes + Number(token === '-');
    aliases += Number(type === 'alias');
    tokens += Number(!UNCOUNTED_TOKENS.has(type));
    const message =
      (brackets + dashes > MAX.depth && 'The file is nested too deeply, past the limit of 100 levels.') ||
      (brackets < -MAX.depth && 'This is not valid YAML: it closes brackets that were never opened.') ||
      (aliases > MAX.aliases && 'The file exceeds the limit of 1,000 aliases. Write the values out.') ||
      (tokens > MAX.tokens && 'The file exceeds the limit of 250,000 keys, values and punctuation marks.');
    if (message) return { offset, message };
    offset += token.length;
  }
  return undefined;
}
