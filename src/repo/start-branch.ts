import { appendFileSync, mkdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { BadInput, Refused } from '../base/errors.ts';
import { readText } from '../base/files.ts';
import type { Checkout } from './checkout.ts';
import type { Worktree } from './worktree.ts';

/** Where Claude Code keeps its own worktrees, and so where the agent may already write. */
const WORKTREES = '.claude/worktrees';

/** A checkout that is cut short leaves files from two branches. */
const UNHURRIED = { seconds: 3600 };

export interface StartedBranch {
  name: string;
  created: boolean;
  upstream?: string;
  /** The new worktree's folder. */
  worktree?: string;
}

export const worktreeFor = ({ commonDir, root }: Worktree, branch: string): string =>
  join(basename(commonDir) === '.git' ? dirname(commonDir) : root, WORKTREES, branch.replaceAll('/', '-'));

/** Switches to a work branch, creating it if need be, and gives it an upstream. It never touches the network. */
export async function startBranch(checkout: Checkout, name: string, inWorktree: boolean): Promise<StartedBranch> {
  const { git } = checkout.worktree;
  const valid = await git.text(['check-ref-format', '--branch', name], { tolerate: [1, 128] });
  if (valid !== name)
    throw new BadInput(`"${name}" is not a valid branch name. Try one like 001-cart or fix/rounding.`);
  if (await checkout.isProtected(name)) throw new Refused(`${name} is protected. Pick a name for a work branch.`);

  const head = await checkout.head();
  if (!head.commit && (await checkout.branch()).isProtected) await makeRootCommit(checkout.worktree);
  const { remote, tracks } = await (await checkout.onBranch(name)).branch();
  const created = head.branch !== name && !(await checkout.hasBranch(name));
  const pushed = `refs/remotes/${remote}/${name}`;
  const start = (await checkout.worktree.refs()).has(pushed) ? [pushed] : [];

  const worktree = inWorktree ? worktreeFor(checkout.worktree, name) : undefined;
  if (worktree) {
    excludeFromGit(checkout.worktree, `/${WORKTREES}/`);
    const args = created ? ['--no-track', '-b', name, worktree, ...start] : [worktree, name];
    await git.text(['worktree', 'add', '-q', ...args], UNHURRIED);
  } else if (head.branch !== name) {
    await git.text(['switch', '-q', ...(created ? ['--no-track', '-c', name, ...start] : [name])], UNHURRIED);
  }
  if (remote && !tracks) {
    await git.text(['config', `branch.${name}.remote`, remote]);
    await git.text(['config', '--replace-all', `branch.${name}.merge`, `refs/heads/${name}`]);
  }
  return { name, created, upstream: remote && `${remote}/${name}`, worktree };
}

/** An empty commit for the branch to leave from. Whatever is staged stays staged. */
async function makeRootCommit({ git, config, emptyTree }: Worktree): Promise<void> {
  const identity = (await config()).has('user.email')
    ? []
    : ['-c', 'user.name=strut', '-c', 'user.email=strut@localhost'];
  const commit = await git.text([...identity, 'commit-tree', '-m', 'Start the repository', await emptyTree()]);
  await git.text(['update-ref', 'HEAD', commit]);
}

/** Ignores a pattern in this clone only, so that no tracked file changes. */
export function excludeFromGit({ commonDir }: Worktree, pattern: string): void {
  const file = join(commonDir, 'info', 'exclude');
  if (readText(file)?.split(/\r?\n/).includes(pattern)) return;
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, `\n${pattern}\n`);
}
