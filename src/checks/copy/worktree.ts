import { mkdirSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Env } from '../../base/caller.ts';
import { isWithin, listDir } from '../../base/files.ts';
import { removeFolder } from '../../base/temporary.ts';
import type { Project } from '../../project/project.ts';
import { folderNameOf, worktreeFor } from '../../repo/start-branch.ts';
import type { Watching } from '../run.ts';
import { copySubmodules } from './repository.ts';
import { RunnableCopy, surveyOf } from './runnable.ts';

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
export async function equipWorktree(
  project: Project,
  { worktree: root, branch, base, isNew }: LinkedWorktree,
  watching: Watching,
): Promise<Env> {
  const original = project.requireCheckout().worktree;
  const usual = worktreeFor(original, branch);
  const top = isWithin(usual, root) ? usual : root;
  // Beside the worktree wherever that is, as a folder cannot be moved into place from another disk.
  const support = join(dirname(top), `${folderNameOf(branch)}.support`);
  const cache = join(support, 'cache');
  if (isNew) await removeFolder(support);
  mkdirSync(support, { recursive: true, mode: 0o700 });
  await copySubmodules(original, root);
  const place = { root, top, support, cache, isLasting: true };
  const copy = new RunnableCopy(project, await surveyOf(original), place, watching);
  if (isNew) await copy.removeDependencies();
  const env = await copy.addDependencies();
  if (isNew) await copy.addIgnoredFiles({ commit: base }, env);
  await removeFolder(cache);
  if (!listDir(support).length) rmdirSync(support);
  return env;
}
