// Uses the reflog to tell commits made in a worktree from those that a checkout, pull, merge, rebase or reset brought in.
import { splitLines } from '../../shared/text.ts';
import type { PathChange } from './git/git-output.ts';
import type { Worktree } from './worktree.ts';

const MADE_HERE = /^(commit(?! \(merge\))|revert|cherry-pick|am)\b/;

export const pathsOfChanges = (changes: PathChange[]): string[] =>
  changes.flatMap(({ path, from }) => (from ? [from, path] : [path]));

/** Where HEAD has been, oldest first. */
export async function readHeadReflog({ git }: Worktree): Promise<{ commit: string; isMadeHere: boolean }[]> {
  const args = ['log', '--walk-reflogs', '--no-show-signature', '--format=%H %gs', 'HEAD', '--'];
  return splitLines(await git.text(args, { tolerate: [128] }))
    .reverse()
    .map((line) => ({ commit: line.replace(/ .*/, ''), isMadeHere: MADE_HERE.test(line.replace(/^\S+ /, '')) }));
}

/** Files that git itself replaced since HEAD was at `commit` with `moves` reflog entries. Switching away and back is no change. */
export async function filesReplacedByGit(
  worktree: Worktree,
  commit: string | undefined,
  moves: number,
): Promise<string[]> {
  const replaced: PathChange[][] = [];
  let [from, at] = [commit, commit];
  for (const move of (await readHeadReflog(worktree)).slice(moves)) {
    if (move.isMadeHere) {
      replaced.push(await worktree.diff(from, at));
      from = move.commit;
    }
    at = move.commit;
  }
  replaced.push(await worktree.diff(from, (await worktree.head()).commit));
  return pathsOfChanges(replaced.flat());
}

export const stashTip = (worktree: Worktree): Promise<string | undefined> => worktree.resolve('refs/stash');

/** What a stash entry holds. Its third parent, if it has one, is the untracked files. */
export async function stashedFiles(worktree: Worktree, entry: string): Promise<string[]> {
  const [base, untracked] = await Promise.all([worktree.resolve(`${entry}^1`), worktree.resolve(`${entry}^3`)]);
  return pathsOfChanges([...(await worktree.diff(base, entry)), ...(await worktree.diff(undefined, untracked))]);
}
