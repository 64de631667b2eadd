// An approval is bound to the hashes of the files that the person saw. This finds and hashes those files.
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

/** Ignores checkbox states and line endings, so that ticking off a task does not void the approval. */
function digestOf(bytes: Buffer): string {
  if (!isUtf8(bytes)) return sha256(bytes);
  const lines = splitLines(decodeUtf8(bytes)).map((line) => line.replace(CHECKBOX, '$1[ ]'));
  return sha256(lines.join('\n'));
}

/** Resolves `require_approval` patterns. The word `spec` means the branch's spec file, whatever its name. */
export async function approvalPatterns(
  inspector: ProjectInspector,
  written: readonly string[] = [],
): Promise<string[]> {
  const patterns = await inspector.resolvePatterns(written);
  return Promise.all(patterns.map(async (item) => (item === 'spec' ? (await inspector.spec()).document : item)));
}

/** The files that a pattern matches. A folder matches every file in it, except tool by-products such as .DS_Store. */
export function filesForPattern(inspector: ProjectInspector, pattern: string): string[] {
  const isFolder = !isGlob(pattern) && inspector.stat(pattern)?.isDirectory();
  return [...inspector.files(isFolder ? `${pattern}/` : pattern)]
    .map(({ path }) => path)
    .filter((path) => path === pattern || !TOOL_ARTIFACT_PATTERN.test(posix.basename(path)));
}

export function hashMatchingFiles(inspector: ProjectInspector, patterns: readonly string[]): ApprovalDecision['files'] {
  const paths = patterns.flatMap((pattern) => filesForPattern(inspector, pattern)).sort();
  return Object.fromEntries(paths.map((path) => [path, digestOf(inspector.readBytes(path))]));
}

/** The files that were changed, added or deleted after a person decided on them. */
export function filesChangedSinceDecision(
  { patterns, files }: ApprovalDecision,
  inspector: ProjectInspector,
): string[] {
  const now = hashMatchingFiles(inspector, patterns);
  return Object.keys({ ...files, ...now }).filter((path) => files[path] !== now[path]);
}
