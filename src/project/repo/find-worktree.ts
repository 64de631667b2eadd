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
 * `known` spares the paths of one call from asking about the same folders.
 */
export function findWorktree(
  path: string,
  known = new Map<string, WorktreeLocation | undefined>(),
): WorktreeLocation | undefined {
  return getOrCompute(known, path, () => {
    const gitDir = gitDirOf(path);
    if (gitDir) {
      const shared = readText(join(gitDir, 'commondir'))?.trim();
      return { root: path, gitDir, commonDir: resolveRealPath(resolve(gitDir, shared ?? '.')) };
    }
    const outer = dirname(path) === path ? undefined : findWorktree(dirname(path), known);
    if (outer || !statOf(join(path, 'HEAD')) || !holdsHistory(path)) return outer;
    return { root: path, gitDir: path, commonDir: path };
  });
}

const holdsHistory = (dir: string): boolean => ['objects', 'refs'].every((name) => statOf(join(dir, name)));

const SAYS_BARE = /^\s*\[core\][^[]*?^\s*bare\s*=\s*true\b/im;

/**
 * A repository with no files checked out: its own folder, or one whose `.git` file points to it. An index shows that
 * there are files, whatever a setting says.
 */
export const isBare = ({ root, gitDir, commonDir }: WorktreeLocation): boolean =>
  root === gitDir ||
  (!statOf(join(gitDir, 'index')) &&
    resolveRealPath(gitDir) === commonDir &&
    ['config', 'config.worktree'].some((name) => SAYS_BARE.test(readText(join(gitDir, name)) ?? '')));

function gitDirOf(root: string): string | undefined {
  const marker = join(root, '.git');
  const found = statOf(marker);
  if (!found) return undefined;
  const pointer = found.isFile() ? /^gitdir: (.+?)\s*$/m.exec(readText(marker) ?? '')?.[1] : undefined;
  const gitDir = pointer ? resolve(root, pointer) : marker;
  // git itself passes over an empty `.git`, so making one must not move a folder out of its repository.
  // One that has only lost its HEAD is a broken repository, and no plain folder.
  return statOf(join(gitDir, 'HEAD')) || holdsHistory(gitDir) ? gitDir : undefined;
}
