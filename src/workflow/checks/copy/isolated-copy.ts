import { readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Project } from '../../../project/project.ts';
import { projectCodeEnv } from '../../../shared/caller.ts';
import { isSymlink } from '../../../shared/files.ts';
import type { IsolatedCopy, ProgressOptions } from '../run-commands.ts';
import type { PathRelocator } from './path-relocator.ts';
import { type CopyContents, checkOutCopy } from './repository.ts';
import { RunnableCopy, scanDependencies } from './runnable-copy.ts';
import { withCopyTempDir } from './temp-dirs.ts';

export interface RebuildableCopy extends IsolatedCopy {
  /** After the copy's files have changed, builds again whatever its tests load from build output. */
  rebuild(): Promise<void>;
}

/** A tracked symlink may point into the original by an absolute path. This points it into the copy. */
function relocateLink(link: string, relocator: PathRelocator): void {
  const target = relocator.relocatePath(readlinkSync(link));
  if (!target) return;
  rmSync(link);
  symlinkSync(relative(dirname(link), target) || '.', link);
}

/**
 * Calls `work` with a copy of a git checkout and its installed dependencies, and removes the copy afterwards.
 * `progress` can interrupt the copying, and is told what was left out or had to be built.
 */
export function withIsolatedCopy<T>(
  project: Project,
  contents: CopyContents,
  work: (copy: RebuildableCopy) => Promise<T>,
  progress: ProgressOptions = {},
): Promise<T> {
  return withCopyTempDir(projectCodeEnv(project.caller), project.root, async ({ workDir, cache }) => {
    const { worktree } = project.requireCheckout();
    const scan = await scanDependencies(worktree);
    const containerDir = join(workDir, 'tree');
    const root = join(containerDir, scan.nestingPath || basename(project.root));
    const links = await checkOutCopy(worktree, root, contents);
    const destination = { root, containerDir, supportDir: join(workDir, 'support'), cache };
    const copy = new RunnableCopy(project, scan, destination, progress);
    try {
      const env = await copy.addDependencies();
      for (const link of links.filter(isSymlink)) relocateLink(link, copy.copier.relocator);
      const rebuild = await copy.addIgnoredFiles(contents, env);
      return await work({ root, env, rebuild });
    } finally {
      copy.copier.returnToCache();
    }
  });
}
