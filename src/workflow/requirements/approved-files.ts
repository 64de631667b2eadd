// What an approval is bound to.
import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { decode } from '../../base/files.ts';
import { sha256 } from '../../base/hash.ts';
import { linesOf } from '../../base/text.ts';
import { BY_PRODUCT } from '../../repo/file-state.ts';
import type { Decision } from '../machine/machine.ts';
import type { Observer } from './observer.ts';
import { isGlob } from './patterns.ts';

const CHECKBOX = /^([\s>]*(?:[-*+]|\d+[.)])\s+)\[[ xX-]\]/;

/** Ticking a task off, or saving with other line endings, changes nothing that was approved. */
function digestOf(bytes: Buffer): string {
  if (!isUtf8(bytes)) return sha256(bytes);
  const lines = linesOf(decode(bytes)).map((line) => line.replace(CHECKBOX, '$1[ ]'));
  return sha256(lines.join('\n'));
}

/** `spec` is the branch's spec document, whatever its layout calls it. */
export async function approvalPatterns(observer: Observer, written: readonly string[] = []): Promise<string[]> {
  const patterns = await observer.resolve(written);
  return Promise.all(patterns.map(async (item) => (item === 'spec' ? (await observer.spec()).document : item)));
}

/** A folder stands for all that it holds. */
export function filesNamed(observer: Observer, pattern: string): string[] {
  const isFolder = !isGlob(pattern) && observer.stat(pattern)?.isDirectory();
  return [...observer.files(isFolder ? `${pattern}/` : pattern)]
    .map(({ path }) => path)
    .filter((path) => path === pattern || !BY_PRODUCT.test(posix.basename(path)));
}

export function digestsOf(observer: Observer, patterns: readonly string[]): Decision['files'] {
  const paths = patterns.flatMap((pattern) => filesNamed(observer, pattern)).sort();
  return Object.fromEntries(paths.map((path) => [path, digestOf(observer.bytes(path))]));
}

/** The files that were changed, added or deleted after a person decided on them. */
export function changedAfter({ patterns, files }: Decision, observer: Observer): string[] {
  const now = digestsOf(observer, patterns);
  return Object.keys({ ...files, ...now }).filter((path) => files[path] !== now[path]);
}
