import { join, relative } from 'node:path';
import { findWorktree } from '../project/repo/find-worktree.ts';
import type { Effect } from './effect.ts';
import { entryText, VirtualDisk } from './virtual-disk.ts';

/** When a copy has more files than this, their contents are left unknown instead of being read. */
const MAX_FILES_READ = 200;

function writesOfCopy(from: string, to: string, disk: VirtualDisk): Effect[] {
  const files = [...disk.walkFiles(from)];
  return files.map((file) => ({
    kind: 'write',
    path: join(to, relative(from, file)),
    content: files.length > MAX_FILES_READ ? undefined : entryText(disk.lookupNoFollow(file)),
  }));
}

export const copyEffects = (from: string, to: string, disk = new VirtualDisk()): Effect[] => [
  { kind: 'read', path: from, unseen: true },
  ...writesOfCopy(from, to, disk),
];

/** A move within a worktree. Across worktrees, or for a file that the command just wrote, writes and a delete. */
export function moveEffects(from: string, to: string, disk = new VirtualDisk()): Effect[] {
  const root = findWorktree(from)?.root;
  const entry = disk.lookupNoFollow(from);
  const isNewFile = entry?.type === 'file' && !entry.diskPath;
  const staysInProject = root && root !== from && root === findWorktree(to)?.root;
  if (staysInProject && !isNewFile) return [{ kind: 'move', from, path: to }];
  return [...writesOfCopy(from, to, disk), { kind: 'delete', path: from }];
}
