// Copies the git-ignored files that tests may need, such as `.env` and generated sources.
import { readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import type { Git } from '../../../project/repo/git/git.ts';
import { entryExists, isSymlink, resolveRealPath, statOf, walkFiles } from '../../../shared/files.ts';
import { forceParentDirs, type MirrorRules, mirror } from './mirror.ts';
import type { PathRelocator } from './path-relocator.ts';
import { indexEntries } from './repository.ts';
import { isCache } from './untracked.ts';

/** Beyond either, an ignored file or folder is taken for data that no test needs. */
const MAX_BYTES = 200 << 20;
const MAX_FILES = 10_000;

/** Settings and generated code may name the project by its absolute path. In a larger file, that would be data. */
const MAX_SETTINGS_BYTES = 256 << 10;

export function isTooLargeToCopy(path: string): boolean {
  let [bytes, files] = [0, 0];
  for (const file of statOf(path)?.isDirectory() ? walkFiles(path) : [path]) {
    bytes += statOf(file)?.size ?? 0;
    if (bytes > MAX_BYTES || ++files > MAX_FILES) return true;
  }
  return false;
}

/** `paths` are from the root of each. What the copy has already is left alone. */
export async function copyIgnoredFiles(
  original: string,
  root: string,
  paths: readonly string[],
  relocation: PathRelocator,
  signal?: AbortSignal,
): Promise<void> {
  const rules: MirrorRules = {
    signal,
    skips: (path) => isCache(path) || path.endsWith('/.git'),
    rewriter: (path) =>
      (statOf(path)?.size ?? 0) <= MAX_SETTINGS_BYTES ? (text) => relocation.relocateText(text) : undefined,
    link: (path, target) => relocation.relocatePath(resolve(dirname(path), target)),
  };
  for (const path of paths) {
    const [from, to] = [join(original, path), join(root, path)];
    if (entryExists(to) || resolveRealPath(dirname(to)) !== dirname(to)) continue;
    forceParentDirs(root, path);
    // Through a link that leaves the project, the copy could write to the person's files.
    await mirror(
      isSymlink(from) && !relocation.relocatePath(resolveRealPath(from)) ? resolveRealPath(from) : from,
      to,
      rules,
    );
  }
}

/** A committed link may name the original by its absolute path. */
export async function repointTrackedLinks(git: Git, relocation: PathRelocator): Promise<void> {
  for (const [path] of await indexEntries(git, '120000')) {
    const link = join(git.dir, path);
    const target = isSymlink(link) && relocation.relocatePath(readlinkSync(link));
    if (!target) continue;
    rmSync(link);
    symlinkSync(relative(dirname(link), target) || '.', link);
  }
}
