import type { Project } from '../../project/project.ts';
import { worktreeRoots } from '../../project/repo/worktree-roots.ts';
import { LoopJournal } from '../loop/journal.ts';

/** A journal that cannot be read is the loop's to complain of, and must not hide the log. */
function loopRoots(root: string): string[] {
  try {
    return LoopJournal.all(root).flatMap(({ metadata: record }) => record.worktree ?? []);
  } catch {
    return [];
  }
}

/** Loops and parallel sessions work in worktrees, and are logged under those. The project's own root comes first. */
export function projectLogRoots({ root, checkout }: Project): string[] {
  const living = [root, ...(checkout ? worktreeRoots(checkout.worktree.commonDir) : [])];
  return [...new Set([...living, ...loopRoots(root)])];
}
