import { appendFileSync, mkdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { homeDir } from '../../shared/caller.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { BadInput, Refused } from '../../shared/errors.ts';
import { readText, resolveRealPath } from '../../shared/files.ts';
import { shortHash } from '../../shared/hash.ts';
import { isWritableFolder } from '../../shared/temp-folder.ts';
import type { Checkout } from './checkout.ts';
import { findWorktree } from './find-worktree.ts';
import { recordPushReminder } from './push-reminders.ts';
import type { Worktree } from './worktree.ts';

/** For commands that check files out. Stopping one halfway would leave files from two branches. */
export const LONG_GIT_TIMEOUT = { seconds: 3600 };

export interface StartedBranch {
  name: string;
  created: boolean;
  /** Set if the branch tracks a remote's. */
  upstream?: string;
  /** Otherwise, the remote that its first push should go to. */
  pushTo?: string;
  /** The new worktree's folder. */
  worktree?: string;
}

/** Where Claude Code keeps its own worktrees, and so where the agent may write without asking. */
const CLIENT_WORKTREES = '.claude/worktrees';

const mainRootOf = ({ commonDir, root }: Worktree): string =>
  basename(commonDir) === '.git' ? dirname(commonDir) : root;

/** A branch's name as a folder's. */
export const branchFolderName = (branch: string): string => branch.replaceAll('/', '-');

/**
 * A new worktree goes beside the project: inside it, the project's tools would pick up its files, and Node would resolve
 * the project's packages from it. If that place is read-only or in another repository, it goes in the user's data folder.
 */
export function worktreePathFor(worktree: Worktree, branch: string): string {
  const main = mainRootOf(worktree);
  const { env } = worktree.git;
  const data = env.XDG_DATA_HOME || join(homeDir(env), '.local', 'share');
  const folder =
    isWritableFolder(dirname(main)) && !findWorktree(dirname(main))
      ? `${main}.worktrees`
      : join(data, 'strut', 'worktrees', `${basename(main)}-${shortHash(main).slice(0, 8)}`);
  return join(resolveRealPath(folder), branchFolderName(branch));
}

/** The client asks before a session leaves its project. If nobody can be asked, this picks a path inside, and has git ignore it. */
export function prepareSessionWorktreePath(worktree: Worktree, branch: string): string {
  if (worktree.git.env[CLIENT_ENV.isAttended] !== '0') return worktreePathFor(worktree, branch);
  excludeFromGit(worktree, `/${CLIENT_WORKTREES}/`);
  return join(mainRootOf(worktree), CLIENT_WORKTREES, branchFolderName(branch));
}

/**
 * Switches to a work branch, creating it if need be, and tracks a remote's branch of that name if there is one.
 * It never touches the network. With a `folder`, the branch is checked out in a new worktree there.
 */
export async function startBranch(checkout: Checkout, name: string, folder: string | false): Promise<StartedBranch> {
  const { git } = checkout.worktree;
  const valid = await git.text(['check-ref-format', '--branch', name], { tolerate: [1, 128] });
  if (valid !== name)
    throw new BadInput(`"${name}" is not a valid branch name. Try one like 001-cart or fix/rounding.`);
  if (await checkout.isProtected(name)) throw new Refused(`${name} is protected. Pick a name for a work branch.`);

  const head = await checkout.head();
  if (!head.commit && (await checkout.branch()).isProtected) await makeRootCommit(checkout.worktree);
  const { remote, tracks } = await (await checkout.withBranch(name)).branch();
  const created = head.branch !== name && !(await checkout.hasBranch(name));
  const refs = await checkout.worktree.refs();
  const holder = [remote, ...(await checkout.worktree.remotes())].find((it) => refs.has(`refs/remotes/${it}/${name}`));
  const start = holder ? [`refs/remotes/${holder}/${name}`] : [];

  const worktree = folder || undefined;
  if (worktree) {
    const args = created ? ['--no-track', '-b', name, worktree, ...start] : [worktree, name];
    await git.text(['worktree', 'add', '-q', ...args], LONG_GIT_TIMEOUT);
  } else if (head.branch !== name) {
    await git.text(['switch', '-q', ...(created ? ['--no-track', '-c', name, ...start] : [name])], LONG_GIT_TIMEOUT);
  }
  if (holder && !tracks) {
    await git.text(['config', `branch.${name}.remote`, holder]);
    await git.text(['config', '--replace-all', `branch.${name}.merge`, `refs/heads/${name}`]);
  }
  const tracked = tracks ? remote : holder;
  if (tracked) return { name, created, upstream: `${tracked}/${name}`, worktree };
  // The caller says how to push it, or pushes it itself, so `remote-tracking` has nothing to add.
  if (remote) recordPushReminder(checkout.worktree, name);
  return { name, created, pushTo: remote, worktree };
}

/** Without a commit, the protected branch would vanish at the switch, and leave nothing to merge into. Staged files stay staged. */
async function makeRootCommit({ git, config, emptyTree }: Worktree): Promise<void> {
  const hasIdentity = (await config()).has('user.email');
  const identity = hasIdentity ? [] : ['-c', 'user.name=strut', '-c', 'user.email=strut@localhost'];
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
