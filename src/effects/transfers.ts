import { join, relative } from 'node:path';
import { isFolder, readText, statOf, walk } from '../base/files.ts';
import { findWorktree } from '../repo/locate.ts';
import type { Effect } from './effect.ts';

/** Larger files are data; their text is scanned when they are committed. */
const MAX_COPY_BYTES = 1 << 20;

const smallText = (path: string) => ((statOf(path)?.size ?? 0) <= MAX_COPY_BYTES ? readText(path) : undefined);

function writesOfCopy(from: string, to: string): Effect[] {
  if (!isFolder(from)) return [{ kind: 'write', path: to, content: smallText(from) }];
  return [...walk(from)].map((file) => ({ kind: 'write', path: join(to, relative(from, file)) }));
}

export const copyEffects = (from: string, to: string): Effect[] => [
  { kind: 'read', path: from, unseen: true },
  ...writesOfCopy(from, to),
];

export function moveEffects(from: string, to: string): Effect[] {
  const root = findWorktree(from)?.root;
  if (root && root !== from && root === findWorktree(to)?.root) return [{ kind: 'move', from, path: to }];
  return [...writesOfCopy(from, to), { kind: 'delete', path: from }];
}
