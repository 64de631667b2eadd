// What an approval is bound to.
import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { TOOL_ARTIFACT_PATTERN } from '../../project/repo/file-state.ts';
import { decodeUtf8 } from '../../shared/files.ts';
import { sha256 } from '../../shared/hash.ts';
import { splitLines } from '../../shared/text.ts';
import type { ApprovalDecision } from '../machine/state.ts';
import { isGlob } from './patterns.ts';
import type { ProjectInspector } from './project-inspector.ts';

const CHECKBOX = /^([\s>]*(?:[-*+]|\d+[.)])\s+)\[[ xX-]\]/;

/** Ticking a task off, or saving with other line endings, changes nothing that was approved. */
function digestOf(bytes: Buffer): string {
  if (!isUtf8(bytes)) return sha256(bytes);
  const lines = splitLines(decodeUtf8(bytes)).map((line) => line.replace(CHECKBOX, '$1[ ]'));
  return sha256(lines.join('\n'));
}

/** `spec` is the branch's spec document, whatever its layout calls it. */
export async function approvalPatterns(observer: ProjectInspector, written: readonly string[] = []): Promise<string[]> {
  const patterns = await observer.resolvePatterns(written);
  return Promise.all(patterns.map(async (item) => (item === 'spec' ? (await observer.spec()).document : item)));
}

/** A folder stands for all that it holds. */
export function filesForPattern(observer: ProjectInspector, pattern: string): string[] {
  const isFolder = !isGlob(pattern) && observer.stat(pattern)?.isDirectory();
  return [...observer.files(isFolder ? `${pattern}/` : pattern)]
    .map(({ path }) => path)
    .filter((path) => path === pattern || !TOOL_ARTIFACT_PATTERN.test(posix.basename(path)));
}

export function hashMatchingFiles(observer: ProjectInspector, patterns: readonly string[]): ApprovalDecision['files'] {
  const paths = patterns.flatMap((pattern) => filesForPattern(observer, pattern)).sort();
  return Object.fromEntries(paths.map((path) => [path, digestOf(observer.readBytes(path))]));
}

/** The files that were changed, added or deleted after a person decided on them. */
export function filesChangedSinceDecision({ patterns, files }: ApprovalDecision, observer: ProjectInspector): string[] {
  const now = hashMatchingFiles(observer, patterns);
  return Object.keys({ ...files, ...now }).filter((path) => files[path] !== now[path]);
}
