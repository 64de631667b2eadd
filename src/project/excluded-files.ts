// The person's uncommitted files, which a workflow run keeps out of its diff, checks and commits.
import type { Worktree } from './repo/worktree.ts';
import type { RunFiles } from './store/run-files.ts';

/** The part of a stored run that says which files are the person's. */
export interface RunExclusions {
  /** What was uncommitted at the start, and what has been excluded since. Paths start at the project root. */
  excluded?: string[];
  /** The first unprotected branch that the run entered. */
  branch?: string;
}

/** Which run's list applies: the active run's, else that of a run that finished on this branch and may be uncommitted. */
export async function runSlotForExclusions(
  runs: RunFiles,
  worktree: Worktree,
): Promise<'active' | 'finished' | undefined> {
  if (runs.hasActive(worktree.root)) return 'active';
  const branch = runs.read<RunExclusions>(worktree.root, 'finished')?.branch;
  return branch && branch === (await worktree.head()).branch ? 'finished' : undefined;
}

export async function readExcludedFiles(runs: RunFiles, worktree: Worktree): Promise<ReadonlySet<string>> {
  const slot = await runSlotForExclusions(runs, worktree);
  return new Set(slot && runs.read<RunExclusions>(worktree.root, slot)?.excluded);
}
