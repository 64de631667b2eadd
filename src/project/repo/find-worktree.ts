import { dirname, join, resolve } from 'node:path';
import { readText, resolveRealPath, statOf } from '../../shared/files.ts';
import { getOrCompute } from '../../shared/lazy.ts';

export interface WorktreeLocation {
  root: string;
  gitDir: string;
  /** Shared by all worktrees of a repository, and so its identity. */
  commonDir: string;
}

/**
 * The innermost worktree that holds a real path, which need not exist. Failing that, the bare repository that does.
 * Passing one `cache` for many paths avoids checking the same folders again.
 */
export function findWorktree(
  path: string,
  cache = new Map<string, WorktreeLocation | undefined>(),
): WorktreeLocation | undefined {
  return getOrCompute(cache, path, () => {
    const gitDir = gitDirOf(path);
    if (gitDir) {
      const shared = readText(join(gitDir, 'commondir'))?.trim();
      return { root: path, gitDir, commonDir: resolveRealPath(resolve(gitDir, shared ?? '.')) };
    }
    const outer = dirname(path) === path ? undefined : findWorktree(dirname(path), cache);
    if (outer || !statOf(join(path, 'HEAD')) || !hasObjectsAndRefs(path)) return outer;
    return { root: path, gitDir: path, commonDir: path };
  });
}

const hasObjectsAndRefs = (dir: string): boolean => ['objects', 'refs'].every((name) => statOf(join(dir, name)));

const BARE_SETTING = /^\s*\[core\][^[]*?^\s*bare\s*=\s*true\b/im;

/**
 * A repository with no files checked out: the git folder itself, or a folder whose `.git` file points to a bare one.
 * If there is an index it is not bare, whatever `core.bare` says.
 */
export const isBare = ({ root, gitDir, commonDir }: WorktreeLocation): boolean =>
  root === gitDir ||
  (!statOf(join(gitDir, 'index')) &&
    resolveRealPath(gitDir) === commonDir &&
    ['config', 'config.worktree'].some((name) => BARE_SETTING.test(readText(join(gitDir, name)) ?? '')));

function gitDirOf(root: string): string | undefined {
  const marker = join(root, '.git');
  const found = statOf(marker);
  if (!found) return undefined;
  const pointer = found.isFile() ? /^gitdir: (.+?)\s*$/m.exec(readText(marker) ?? '')?.[1] : undefined;
  const gitDir = pointer ? resolve(root, pointer) : marker;
  // Git ignores an empty `.git`, so creating one must not take a folder out of its repository.
  // A `.git` that lacks only its HEAD is a broken repository, not a plain folder.
  return statOf(join(gitDir, 'HEAD')) || hasObjectsAndRefs(gitDir) ? gitDir : undefined;
}
