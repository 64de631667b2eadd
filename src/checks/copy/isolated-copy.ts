import { basename, join } from 'node:path';
import type { Env } from '../../base/caller.ts';
import type { Project } from '../../project/project.ts';
import { Git } from '../../repo/git/git.ts';
import type { Watching } from '../run.ts';
import { repointTrackedLinks } from './ignored-files.ts';
import { type CopyContents, checkOut } from './repository.ts';
import { RunnableCopy, surveyOf } from './runnable.ts';
import { inSlot } from './slots.ts';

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
export function inIsolatedCopy<T>(
  project: Project,
  contents: CopyContents,
  work: (copy: IsolatedCopy) => Promise<T>,
  watching: Watching = {},
): Promise<T> {
  return inSlot(project.workspace.caller.env, project.root, async (slot) => {
    const { worktree } = project.requireCheckout();
    const survey = await surveyOf(worktree);
    const top = join(slot.work, 'tree');
    const root = join(top, survey.nesting || basename(project.root));
    await checkOut(worktree, root, contents);
    const place = { root, top, support: join(slot.work, 'support'), cache: slot.cache };
    const copy = new RunnableCopy(project, survey, place, watching);
    try {
      const env = await copy.addDependencies();
      await repointTrackedLinks(new Git(root, env), copy.copier.relocation);
      await copy.addIgnoredFiles(contents, env);
      return await work({ root, env });
    } finally {
      copy.copier.putBack();
    }
  });
}
