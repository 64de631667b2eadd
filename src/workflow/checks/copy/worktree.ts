import { mkdirSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Project } from '../../../project/project.ts';
import { branchFolderName, worktreePathFor } from '../../../project/repo/start-branch.ts';
import type { Env } from '../../../shared/caller.ts';
import { isWithin, listDir } from '../../../shared/files.ts';
import { removeFolder } from '../../../shared/temp-folder.ts';
import type { ProgressOptions } from '../run-commands.ts';
import { copySubmodules } from './repository.ts';
import { RunnableCopy, scanDependencies } from './runnable-copy.ts';

export interface LinkedWorktree {
  worktree: string;
  branch: string;
  /** The commit that it started from. */
  base: string;
  /** No work has been done in it yet, so anything in it may be replaced. */
  isNew: boolean;
}

/**
 * Makes a linked worktree of the project as runnable and as isolated as a temporary copy, and returns the environment
 * for commands that run in it. Symlinks to the project's dependencies are replaced by copies. It is safe to call again.
 */
export async function makeWorktreeRunnable(
  project: Project,
  { worktree: root, branch, base, isNew }: LinkedWorktree,
  progress: ProgressOptions,
): Promise<Env> {
  const original = project.requireCheckout().worktree;
  const defaultPath = worktreePathFor(original, branch);
  const containerDir = isWithin(defaultPath, root) ? defaultPath : root;
  // Next to the worktree, because folders are moved from here into it, and a rename cannot cross file systems.
  const supportDir = join(dirname(containerDir), `${branchFolderName(branch)}.support`);
  const cache = join(supportDir, 'cache');
  if (isNew) await removeFolder(supportDir);
  mkdirSync(supportDir, { recursive: true, mode: 0o700 });
  await copySubmodules(original, root);
  const destination = { root, containerDir, supportDir, cache, isPersistent: true };
  const copy = new RunnableCopy(project, await scanDependencies(original), destination, progress);
  if (isNew) await copy.removeDependencies();
  const env = await copy.addDependencies();
  if (isNew) await copy.addIgnoredFiles({ commit: base }, env);
  await removeFolder(cache);
  if (!listDir(supportDir).length) rmdirSync(supportDir);
  return env;
}
