import { extname } from 'node:path';

/** How a block of tests opens, in the languages that keep tests inside source files. */
const VITEST = /^[ \t]*if \(import\.meta\.vitest\)/gm;
const OPENERS: Record<string, RegExp> = {
  '.rs': /^[ \t]*#\[(?:cfg\((?:all\()?test\b|(?:\w+::)*(?:test|rstest)\b)/gm,
  '.zig': /^[ \t]*test\b(?= *["{\w])/gm,
  '.d': /^[ \t]*unittest\b/gm,
  '.js': VITEST,
  '.ts': VITEST,
};

/** Braces and semicolons. Strings and comments are matched too, so that those inside them are skipped. */
const TOKENS = /r(#+)"[\s\S]*?"\1|"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\.)'|\/\/.*|\/\*[\s\S]*?\*\/|[{};]/g;

export const supportsInlineTests = (path: string): boolean => extname(path) in OPENERS;

/** Splits a source file into its inline tests and the remaining code. */
export function splitInlineTests(path: string, text: string): { code: string; tests: string } {
  const opener = OPENERS[extname(path)];
  const parts = { code: '', tests: '' };
  let done = 0;
  for (const { index } of opener ? text.matchAll(opener) : []) {
    if (index < done) continue;
    const end = index + itemLength(text.slice(index));
    parts.code += text.slice(done, index);
    parts.tests += `${text.slice(index, end)}\n`;
    done = end;
  }
  parts.code += text.slice(done);
  return parts;
}

function itemLength(text: string): number {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(TOKENS)) {
    if (token === '{') depth++;
    if (token === '}') depth--;
    if (depth <= 0 && (token === '}' || token === ';')) return index + 1;
  }
  return text.length;
}
