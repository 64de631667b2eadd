import { join } from 'node:path';
import type { Env } from '../../base/caller.ts';
import { inTemporaryFolder } from '../../base/temporary.ts';
import type { Project } from '../../project/project.ts';
import { readCode } from '../code.ts';
import { lendDependencies } from '../dependencies.ts';

/** Which files a copy holds. */
export interface CopyContents {
  /** Absent before the first commit. */
  commit: string | undefined;
  /** Paths to take as they are on disk instead. One that is not on disk is left out of the copy. */
  fromDisk?: readonly string[];
}

/** A runnable copy of a project, which loads its own code and cannot change the original. */
export interface IsolatedCopy {
  root: string;
  /** The caller's environment, with nothing in it that leads back to the original. */
  env: Env;
}

/** Gives `work` a copy of a git checkout with its installed dependencies, and removes the copy afterwards. */
export function inIsolatedCopy<T>(
  project: Project,
  { commit, fromDisk = [] }: CopyContents,
  work: (copy: IsolatedCopy) => Promise<T>,
): Promise<T> {
  return inTemporaryFolder(async (dir) => {
    const { git } = project.requireCheckout().worktree;
    const root = join(dir, 'copy');
    const env = { GIT_INDEX_FILE: join(dir, 'index') };
    const settings = ['-c', 'core.splitIndex=false', '-c', 'core.sparseCheckout=false'];
    await git.bytes([...settings, 'read-tree', commit ?? '--empty'], { env });
    await git.bytes([...settings, 'update-index', '--add', '--remove', '--replace', '--', ...fromDisk], { env });
    await git.bytes([...settings, 'checkout-index', '--all', `--prefix=${root}/`], { env });
    await lendDependencies(project.root, root, await readCode(project, commit));
    return work({ root, env: project.workspace.caller.env });
  });
}
