// Lists uncommitted changes, and separates the agent's from the person's.
import { shellJoin } from '../../shared/text.ts';
import type { Checkout } from './checkout.ts';
import { parseGitStatus } from './git/git-output.ts';
import { gitSandboxOf } from './git/git-sandbox.ts';
import { withoutPlaceholders } from './git/placeholders.ts';
import { pathsOfChanges } from './reflog.ts';
import type { Worktree } from './worktree.ts';

/** Unlike `Worktree.status`, this also lists submodules, since `git add -A` would commit one that has moved. */
async function entriesOf({ git }: Worktree, submodules: 'none' | 'dirty') {
  const args = ['status', '--porcelain', '-z', '-uall', '--no-renames', `--ignore-submodules=${submodules}`];
  const entries = withoutPlaceholders(git.dir, parseGitStatus(await git.fields(args)));
  // Git lists a repository inside this one as a folder.
  return entries.map((entry) => ({ ...entry, path: entry.path.replace(/\/$/, '') }));
}

/** Every path that is untracked, edited, staged or deleted. */
export const uncommittedPaths = async (worktree: Worktree): Promise<string[]> => [
  ...new Set(pathsOfChanges(await entriesOf(worktree, 'none'))),
];

/** The excluded files that still hold uncommitted work. */
export async function userChanges({ worktree, excludedFiles }: Checkout): Promise<string[]> {
  const excluded = await excludedFiles();
  return excluded.size ? (await uncommittedPaths(worktree)).filter((path) => excluded.has(path)) : [];
}

/** The paths to commit, so as to take only the agent's work. */
export interface AgentChanges {
  paths: string[];
  /** Those that still need `git add`, which fails on a path whose deletion is staged already. */
  unstaged: string[];
}

/** The uncommitted changes that are not the person's. Undefined where `git add -A` would take just those. */
export async function agentChanges({ worktree, excludedFiles }: Checkout): Promise<AgentChanges | undefined> {
  const excluded = await excludedFiles();
  // In the sandbox the paths have to be named, as `git add -A` fails on its placeholders.
  if (excluded.size === 0 && !gitSandboxOf(worktree.git.env)) return undefined;
  const entries = (await entriesOf(worktree, 'dirty')).filter(({ path }) => !excluded.has(path));
  return {
    paths: [...new Set(pathsOfChanges(entries))],
    unstaged: pathsOfChanges(entries.filter(({ unstaged, untracked }) => unstaged || untracked)),
  };
}

/** A pathspec for just this file, even if its name holds a wildcard, as `app/[id].tsx` does. */
const literal = (path: string): string => (/[*?[\\]|^:/.test(path) ? `:(literal)${path}` : path);

/** A shell command that stashes `changes` or, without them, everything. */
export const stashCommandLine = (changes?: AgentChanges): string =>
  shellJoin('git', 'stash', '-u', ...(changes ? ['--', ...changes.paths.map(literal)] : []));

/** A shell command that commits `changes` or, without them, everything. What the person has staged stays staged. */
export function commitCommandLine(message: string, changes?: AgentChanges): string {
  const commit = ['git', 'commit', '-q', '-m', message];
  if (!changes) return `git add -A && ${shellJoin(...commit)}`;
  const add = changes.unstaged.length ? `${shellJoin('git', 'add', '--', ...changes.unstaged.map(literal))} && ` : '';
  return add + shellJoin(...commit, '--', ...changes.paths.map(literal));
}
