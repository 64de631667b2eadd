import { basename, join } from 'node:path';
import type { Project } from '../../../project/project.ts';
import { Git } from '../../../project/repo/git/git.ts';
import type { Env } from '../../../shared/caller.ts';
import type { ProgressOptions } from '../run-commands.ts';
import { repointTrackedLinks } from './ignored-files.ts';
import { type CopyContents, checkOutCopy } from './repository.ts';
import { RunnableCopy, scanDependencies } from './runnable-copy.ts';
import { withCopyTempDir } from './temp-dirs.ts';

/** A runnable copy of a project, which loads its own code and cannot change the original. */
export interface IsolatedCopy {
  root: string;
  /** The caller's environment, with nothing in it that leads back to the original. */
  env: Env;
}

/**
 * Gives `work` a copy of a git checkout with its installed dependencies, and removes the copy afterwards.
 * `watching` can interrupt the copying, and hears of what was left out or had to be built.
 */
export function withIsolatedCopy<T>(
  project: Project,
  contents: CopyContents,
  work: (copy: IsolatedCopy) => Promise<T>,
  watching: ProgressOptions = {},
): Promise<T> {
  return withCopyTempDir(project.caller.env, project.root, async (slot) => {
    const { worktree } = project.requireCheckout();
    const survey = await scanDependencies(worktree);
    const top = join(slot.work, 'tree');
    const root = join(top, survey.nestingPath || basename(project.root));
    await checkOutCopy(worktree, root, contents);
    const place = { root, containerDir: top, supportDir: join(slot.work, 'support'), cache: slot.cache };
    const copy = new RunnableCopy(project, survey, place, watching);
    try {
      const env = await copy.addDependencies();
      await repointTrackedLinks(new Git(root, env), copy.copier.relocator);
      await copy.addIgnoredFiles(contents, env);
      return await work({ root, env });
    } finally {
      copy.copier.returnToCache();
    }
  });
}
