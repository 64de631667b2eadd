// Copies the git-ignored files that tests may need, such as `.env` and generated sources.
import { writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Project } from '../../../project/project.ts';
import { Refused } from '../../../shared/errors.ts';
import { entryExists, isSymlink, resolveRealPath, statOf, walkFiles } from '../../../shared/files.ts';
import { withTempFolder } from '../../../shared/temp-folder.ts';
import { shellQuote } from '../../../shared/text.ts';
import { runProjectCode } from '../spawn-bash.ts';
import type { DependencyCopier } from './dependency-copier.ts';
import { forceParentDirs, mirror } from './mirror.ts';
import { isCache } from './untracked.ts';

/** An ignored file or folder above either limit is assumed to be data that no test needs. */
const MAX_BYTES = 200 << 20;
const MAX_FILES = 10_000;

/** Settings and generated code may contain the project's absolute path. It is rewritten in files up to this size. */
const MAX_SETTINGS_BYTES = 256 << 10;

const filesAt = (path: string): Iterable<string> => (statOf(path)?.isDirectory() ? walkFiles(path) : [path]);

export function isTooLargeToCopy(path: string): boolean {
  let [bytes, files] = [0, 0];
  for (const file of filesAt(path)) {
    bytes += statOf(file)?.size ?? 0;
    if (bytes > MAX_BYTES || ++files > MAX_FILES) return true;
  }
  return false;
}

/** The files under `paths` that the sandbox does not let the project's code read. Its rules would not cover their copies. */
export async function hiddenBySandbox({ root, caller }: Project, paths: string[]): Promise<ReadonlySet<string>> {
  const { sandbox } = caller;
  if (!sandbox || !paths.length) return new Set();
  const files = paths.flatMap((path) => [...filesAt(resolveRealPath(join(root, path)))]).filter((file) => statOf(file));
  let output = '';
  const onOutput = (text: string) => {
    output += text;
  };
  const { exitCode, cutShort } = await withTempFolder((dir) => {
    const list = join(dir, 'files');
    writeFileSync(list, files.map((file) => `${file}\0`).join(''));
    // On Linux, /dev/null stands in for such a file.
    const line = `while IFS= read -rd '' f; do [[ -r $f && ! -c $f ]] || printf '\\0%s\\0' "$f"; done <${shellQuote(list)}`;
    return runProjectCode(caller, line, { cwd: root, env: sandbox.env, seconds: 60, onOutput });
  }, sandbox.tmpDir);
  if (exitCode === 0) return new Set(output.split('\0'));
  throw new Refused(`Listing the files that the sandbox hides ${cutShort ?? 'failed'}. Next: run this command again`);
}

/** Copies one ignored file or folder, at `path` from both roots, unless the copy already has it. */
export async function copyIgnoredPath(
  { originalRoot, dirs, relocator, signal }: DependencyCopier,
  path: string,
  hidden: ReadonlySet<string>,
) {
  const [from, to] = [join(originalRoot, path), join(dirs.root, path)];
  if (hidden.has(resolveRealPath(from)) || entryExists(to) || resolveRealPath(dirname(to)) !== dirname(to)) return;
  forceParentDirs(dirs.root, path);
  // Copy the target of a symlink that leaves the project, or the copy could write to the person's files.
  const leavesProject = isSymlink(from) && !relocator.relocatePath(resolveRealPath(from));
  await mirror(leavesProject ? resolveRealPath(from) : from, to, {
    signal,
    skips: (file) => hidden.has(file) || isCache(file) || file.endsWith('/.git'),
    rewriter: (file) =>
      (statOf(file)?.size ?? 0) <= MAX_SETTINGS_BYTES ? (text) => relocator.relocateText(text) : undefined,
    link: (file, target) => relocator.relocatePath(resolve(dirname(file), target)),
  });
}
