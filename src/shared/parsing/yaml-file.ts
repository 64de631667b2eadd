// Reads a YAML file that a person wrote, and says where and why it is wrong.
import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import type { ValidateFunction } from 'ajv';
import { type Document, parseDocument } from 'yaml';
import { BadInput, errorMessage } from '../errors.ts';
import { decodeUtf8, statOf } from '../files.ts';
import { explainSchemaErrors, type ValidationIssue } from './schema-errors.ts';
import { checkYamlLimits } from './yaml-limits.ts';
import { findSyntaxIssues, issueOffset, type YamlIssue } from './yaml-syntax.ts';

const MAX_BYTES = 1024 * 1024;
const MAX_SHOWN = 20;
const MAX_EXPLAINED = 100;

/** Finds the errors that a schema cannot express. */
type Check<T> = (value: T) => ValidationIssue[];

/** Its message has one `path:line:column: message` line for each issue. */
export class InvalidFile extends BadInput {
  constructor(
    readonly path: string,
    issues: YamlIssue[],
    readonly text = '',
  ) {
    const shown = issues.slice(0, MAX_SHOWN).sort((a, b) => a.offset - b.offset);
    const lines = shown.map(({ offset, message }) => {
      const before = text.slice(0, offset).split('\n');
      return `${path}:${before.length}:${(before.at(-1)?.length ?? 0) + 1}: ${message}`;
    });
    if (issues.length > MAX_SHOWN) lines.push(`${path} has more errors than these.`);
    super([...new Set(lines)].join('\n'));
  }
}

const fileError = (path: string, message: string) => new InvalidFile(path, [{ offset: 0, message }]);

const TOO_LARGE = 'The file is larger than the limit of 1 MiB.';

function readBytes(path: string): Buffer {
  const stats = statOf(path);
  if (!stats?.isFile()) throw fileError(path, stats ? 'This is not a regular file.' : 'There is no such file.');
  if (stats.size > MAX_BYTES) throw fileError(path, TOO_LARGE);
  try {
    return readFileSync(path);
  } catch (error) {
    throw fileError(path, `The file cannot be read: ${errorMessage(error)}.`);
  }
}

function decode(bytes: Buffer, path: string): string {
  if (bytes.length > MAX_BYTES) throw fileError(path, TOO_LARGE);
  if (bytes.includes(0)) throw fileError(path, 'The file is UTF-16 or binary. Save it as UTF-8.');
  const text = decodeUtf8(bytes).replace(/\r\n?/g, '\n');
  if (isUtf8(bytes)) return text;
  const message = 'This character is not UTF-8. Save the file as UTF-8.';
  throw new InvalidFile(path, [{ offset: text.indexOf('\ufffd'), message }], text);
}

function documentOf(text: string, path: string): Document {
  const overLimit = checkYamlLimits(text);
  if (overLimit) throw new InvalidFile(path, [overLimit], text);
  try {
    return parseDocument(text, { merge: true, uniqueKeys: false, prettyErrors: false, logLevel: 'error' });
  } catch (error) {
    throw error instanceof RangeError ? fileError(path, 'The file is nested too deeply.') : error;
  }
}

function dataOf(doc: Document, path: string): unknown {
  try {
    return doc.toJS() ?? {};
  } catch (error) {
    const isBomb = error instanceof ReferenceError;
    throw fileError(path, isBomb ? 'Its aliases expand to too much. Write the values out.' : `${errorMessage(error)}.`);
  }
}

function withoutEmptyKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutEmptyKeys);
  if (typeof value !== 'object' || value === null) return value;
  const filled = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(filled.map(([key, item]) => [key, withoutEmptyKeys(item)]));
}

/**
 * The file's content, once it meets the schema and then `check`. An empty file is `{}`. A known key with nothing
 * after it, as when the lines beneath it are commented out, counts as absent.
 */
export const readYamlFile = <T>(path: string, validate: ValidateFunction, check?: Check<T>): T =>
  parseYamlBytes(readBytes(path), path, validate, check);

/** Like `readYamlFile`, for content that is not on disk. `path` only names it in errors. */
export function parseYamlBytes<T>(bytes: Buffer, path: string, validate: ValidateFunction, check?: Check<T>): T {
  const text = decode(bytes, path);
  const doc = documentOf(text, path);
  const issues = findSyntaxIssues(doc, text);
  if (issues.length > 0) throw new InvalidFile(path, issues, text);

  const errorsIn = (data: unknown) => (validate(data) ? [] : (validate.errors ?? []));
  const written = dataOf(doc, path);
  const value = withoutEmptyKeys(written) as T;
  const isEmptyUnknownKey = ({ keyword, data, params }: ReturnType<typeof errorsIn>[number]) =>
    keyword === 'additionalProperties' && (data as Record<string, unknown>)[params.additionalProperty] === null;
  const errors = [...errorsIn(written).filter(isEmptyUnknownKey), ...errorsIn(value)];
  const invalid = errors.length > 0 ? explainSchemaErrors(errors.slice(0, MAX_EXPLAINED)) : (check?.(value) ?? []);
  if (invalid.length === 0) return value;
  const located = invalid.slice(0, MAX_SHOWN + 1).map((issue) => ({ ...issue, offset: issueOffset(doc, issue) }));
  throw new InvalidFile(path, located, text);
}
