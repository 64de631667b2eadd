// The person's uncommitted files, which a workflow run keeps out of its diff, checks and commits.
import type { Worktree } from '../repo/worktree.ts';
import type { RunFiles } from '../store/runs.ts';

/** The part of a stored run that says which files are the person's. */
export interface RunExclusions {
  /** Paths from the project root. */
  excluded?: string[];
  branch?: string;
}

/** They stay excluded on the run's branch after it has finished, as its work may still have to be committed. */
export async function excludedFiles(runs: RunFiles, worktree: Worktree): Promise<ReadonlySet<string>> {
  const active = runs.read<RunExclusions>(worktree.root);
  if (active) return new Set(active.excluded);
  const finished = runs.read<RunExclusions>(worktree.root, 'finished');
  const applies = finished?.excluded?.length && finished.branch === (await worktree.head()).branch;
  return new Set(applies ? finished.excluded : []);
}
