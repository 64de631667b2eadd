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
  /** No work has been done in it yet, so nothing in it has to be kept. */
  isNew: boolean;
}

/**
 * Makes a linked worktree of the project as runnable and as isolated as a temporary copy, and gives the environment to
 * run in. It replaces any links to the project's dependencies, and is harmless to repeat.
 */
export async function makeWorktreeRunnable(
  project: Project,
  { worktree: root, branch, base, isNew }: LinkedWorktree,
  watching: ProgressOptions,
): Promise<Env> {
  const original = project.requireCheckout().worktree;
  const usual = worktreePathFor(original, branch);
  const top = isWithin(usual, root) ? usual : root;
  // Beside the worktree wherever that is, as a folder cannot be moved into place from another disk.
  const support = join(dirname(top), `${branchFolderName(branch)}.support`);
  const cache = join(support, 'cache');
  if (isNew) await removeFolder(support);
  mkdirSync(support, { recursive: true, mode: 0o700 });
  await copySubmodules(original, root);
  const place = { root, containerDir: top, supportDir: support, cache, isLasting: true };
  const copy = new RunnableCopy(project, await scanDependencies(original), place, watching);
  if (isNew) await copy.removeDependencies();
  const env = await copy.addDependencies();
  if (isNew) await copy.addIgnoredFiles({ commit: base }, env);
  await removeFolder(cache);
  if (!listDir(support).length) rmdirSync(support);
  return env;
}
