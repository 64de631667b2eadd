// What is uncommitted in a checkout, and whose it is.
import { shellJoin } from '../../shared/text.ts';
import type { Checkout } from './checkout.ts';
import { parseGitStatus } from './git/git-output.ts';
import { pathsOfChanges } from './reflog.ts';
import type { Worktree } from './worktree.ts';

/** Unlike `Worktree.status`, this also lists submodules, since `git add -A` would commit one that has moved. */
async function entriesOf({ git }: Worktree, submodules: 'none' | 'dirty') {
  const args = ['status', '--porcelain', '-z', '-uall', '--no-renames', `--ignore-submodules=${submodules}`];
  // Git lists a repository inside this one as a folder.
  return parseGitStatus(await git.fields(args)).map((entry) => ({ ...entry, path: entry.path.replace(/\/$/, '') }));
}

/** Every path that is untracked, edited, staged or deleted. */
export const uncommittedPaths = async (worktree: Worktree): Promise<string[]> => [
  ...new Set(pathsOfChanges(await entriesOf(worktree, 'none'))),
];

/** The excluded files that still hold uncommitted work. */
export async function userChanges({ worktree, excludedFiles: excluded }: Checkout): Promise<string[]> {
  const theirs = await excluded();
  return theirs.size ? (await uncommittedPaths(worktree)).filter((path) => theirs.has(path)) : [];
}

/** What a commit of the agent's work alone takes. */
export interface AgentChanges {
  paths: string[];
  /** Those that `git add` has yet to be given. It refuses a path whose deletion is staged already. */
  unstaged: string[];
}

/** The uncommitted changes that are not the person's. Undefined where no file is excluded, so that all of them count. */
export async function agentChanges({ worktree, excludedFiles: excluded }: Checkout): Promise<AgentChanges | undefined> {
  const theirs = await excluded();
  if (theirs.size === 0) return undefined;
  const entries = (await entriesOf(worktree, 'dirty')).filter(({ path }) => !theirs.has(path));
  return {
    paths: [...new Set(pathsOfChanges(entries))],
    unstaged: pathsOfChanges(entries.filter(({ unstaged, untracked }) => unstaged || untracked)),
  };
}

/** A pathspec for just this file, even if its name holds a wildcard, as `app/[id].tsx` does. */
const literal = (path: string): string => (/[*?[\\]|^:/.test(path) ? `:(literal)${path}` : path);

/** The line that commits `own`, or without it everything. What the person has staged stays staged. */
export function commitCommandLine(message: string, own?: AgentChanges): string {
  const commit = ['git', 'commit', '-q', '-m', message];
  if (!own) return `git add -A && ${shellJoin(...commit)}`;
  const add = own.unstaged.length ? `${shellJoin('git', 'add', '--', ...own.unstaged.map(literal))} && ` : '';
  return add + shellJoin(...commit, '--', ...own.paths.map(literal));
}
