// Copies the git-ignored files that tests may need, such as `.env` and generated sources.
import { dirname, join, resolve } from 'node:path';
import { entryExists, isSymlink, resolveRealPath, statOf, walkFiles } from '../../../shared/files.ts';
import type { DependencyCopier } from './dependency-copier.ts';
import { forceParentDirs, mirror } from './mirror.ts';
import { isCache } from './untracked.ts';

/** An ignored file or folder above either limit is assumed to be data that no test needs. */
const MAX_BYTES = 200 << 20;
const MAX_FILES = 10_000;

/** Settings and generated code may contain the project's absolute path. It is rewritten in files up to this size. */
const MAX_SETTINGS_BYTES = 256 << 10;

export function isTooLargeToCopy(path: string): boolean {
  let [bytes, files] = [0, 0];
  for (const file of statOf(path)?.isDirectory() ? walkFiles(path) : [path]) {
    bytes += statOf(file)?.size ?? 0;
    if (bytes > MAX_BYTES || ++files > MAX_FILES) return true;
  }
  return false;
}

/** Copies one ignored file or folder, at `path` from both roots, unless the copy already has it. */
export async function copyIgnoredPath({ originalRoot, dirs, relocator, signal }: DependencyCopier, path: string) {
  const [from, to] = [join(originalRoot, path), join(dirs.root, path)];
  if (entryExists(to) || resolveRealPath(dirname(to)) !== dirname(to)) return;
  forceParentDirs(dirs.root, path);
  // Copy the target of a symlink that leaves the project, or the copy could write to the person's files.
  const leavesProject = isSymlink(from) && !relocator.relocatePath(resolveRealPath(from));
  await mirror(leavesProject ? resolveRealPath(from) : from, to, {
    signal,
    skips: (file) => isCache(file) || file.endsWith('/.git'),
    rewriter: (file) =>
      (statOf(file)?.size ?? 0) <= MAX_SETTINGS_BYTES ? (text) => relocator.relocateText(text) : undefined,
    link: (file, target) => relocator.relocatePath(resolve(dirname(file), target)),
  });
}
