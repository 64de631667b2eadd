// Reads a JSON file that a model wrote, and says where and why it is wrong.

import { isUtf8 } from 'node:buffer';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { decodeUtf8 } from '../../shared/files.ts';
import { tryParseJson } from '../../shared/json.ts';
import { splitLines } from '../../shared/text.ts';
import type { ProjectInspector } from '../requirements/project-inspector.ts';
import { MAX_OUTPUT_BYTES } from './layout.ts';

export type JsonReadResult = { text: string; value: unknown } | { fault: string };

function describeSyntaxError(text: string): string {
  if (!text.trim()) return 'is empty';
  if (/^\s*(```|~~~)/m.test(text)) return 'has a Markdown code fence, where only the JSON belongs';
  const errors: ParseError[] = [];
  try {
    parse(text, errors, { disallowComments: true });
  } catch {
    return 'is not valid JSON, and is nested too deeply to say where';
  }
  const [first] = errors;
  if (!first) return 'is not valid JSON';
  const before = text.slice(0, first.offset);
  const isComma = before.trimEnd().endsWith(',') && /[\]}]/.test(text.charAt(first.offset));
  const cause = isComma ? 'trailing comma' : printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
  const lines = splitLines(`${before}^`);
  return `is not valid JSON at line ${lines.length}, column ${lines.at(-1)?.length} (${cause.toLowerCase()})`;
}

/** `fault` is worded to follow the file's name in a sentence, as in "is missing". */
export function readJsonOutput(inspector: ProjectInspector, file: string): JsonReadResult {
  const stats = inspector.stat(file);
  if (!stats) return { fault: 'is missing' };
  if (!stats.isFile()) return { fault: 'is not a regular file' };
  if (stats.size > MAX_OUTPUT_BYTES) return { fault: 'is larger than the limit of 1 MiB' };
  const bytes = inspector.readBytes(file);
  if (!isUtf8(bytes) || bytes.includes(0)) return { fault: 'is not UTF-8 text' };
  const text = decodeUtf8(bytes);
  const value = tryParseJson(text);
  return value === undefined ? { fault: describeSyntaxError(text) } : { text, value };
}
