import { refFiles } from './git-source-files.ts';
import type { Worktree } from './worktree.ts';

/** Names a branch by its first reflog entry, which a later branch of the same name does not share. */
export const branchKey = (worktree: Worktree, name: string): Promise<string> =>
  worktree.cached(`branch key ${name}`, async (watch) => {
    watch(refFiles(worktree));
    const args = ['reflog', 'show', '--date=unix', '--format=%H %gd', `refs/heads/${name}`, '--'];
    return (await worktree.git.text(args, { tolerate: [128] })).split('\n').at(-1) || name;
  });
