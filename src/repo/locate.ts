import { join, resolve } from 'node:path';
import { ancestors, readText, realLocation, statOf } from '../base/files.ts';

export interface WorktreeLocation {
  root: string;
  gitDir: string;
  /** Shared by all worktrees of a repository, and so its identity. */
  commonDir: string;
}

/** The innermost worktree that holds a real path, which need not exist. */
export function findWorktree(path: string): WorktreeLocation | undefined {
  for (const root of ancestors(path)) {
    const gitDir = gitDirOf(root);
    if (!gitDir) continue;
    const shared = readText(join(gitDir, 'commondir'))?.trim();
    return { root, gitDir, commonDir: realLocation(resolve(gitDir, shared ?? '.')) };
  }
  return undefined;
}

function gitDirOf(root: string): string | undefined {
  const marker = join(root, '.git');
  const found = statOf(marker);
  if (!found) return undefined;
  const pointer = found.isFile() ? /^gitdir: (.+?)\s*$/m.exec(readText(marker) ?? '')?.[1] : undefined;
  const gitDir = pointer ? resolve(root, pointer) : marker;
  // git itself passes over an empty `.git`, so making one must not move a folder out of its repository.
  return statOf(join(gitDir, 'HEAD')) ? gitDir : undefined;
}
