import { dirname, join } from 'node:path';
import { listDir, readText } from '../../shared/files.ts';
import { findWorktree } from './find-worktree.ts';

/** The worktrees that share a git folder, and are still there. */
export function worktreeRoots(commonDir: string): string[] {
  const dir = join(commonDir, 'worktrees');
  const linked = listDir(dir).map(({ name }) => readText(join(dir, name, 'gitdir')));
  return [commonDir, ...linked].flatMap((marker) => {
    const found = marker ? findWorktree(dirname(marker.trim())) : undefined;
    return found?.commonDir === commonDir ? found.root : [];
  });
}
