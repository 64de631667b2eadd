import type { Project } from '../../project/project.ts';
import { worktreeRoots } from '../../project/repo/worktree-roots.ts';
import { ignoreError } from '../../shared/errors.ts';
import { LoopJournal } from '../loop/journal.ts';

/** An unreadable loop journal must not hide the log. `strut loop` reports it. */
const loopRoots = (root: string): string[] =>
  ignoreError(() => LoopJournal.all(root).flatMap(({ metadata }) => metadata.worktree ?? [])) ?? [];

/** The roots under which a project's entries are logged: its own first, then its worktrees and those of its loops. */
export function projectLogRoots({ root, checkout }: Project): string[] {
  const worktrees = [root, ...(checkout ? worktreeRoots(checkout.worktree.commonDir) : [])];
  return [...new Set([...worktrees, ...loopRoots(root)])];
}
