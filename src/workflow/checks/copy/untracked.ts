// Sorts what git does not track into installed dependencies, caches, and the rest.
import { basename, dirname, join } from 'node:path';
import { isListedPlaceholder } from '../../../project/repo/git/placeholders.ts';
import { LONG_GIT_TIMEOUT } from '../../../project/repo/start-branch.ts';
import type { Worktree } from '../../../project/repo/worktree.ts';
import { listDir, statOf } from '../../../shared/files.ts';
import { repositoryAt } from './repository.ts';

/** These count as dependencies even if git does not ignore them. */
const ALWAYS_INSTALLED = ['node_modules', '.venv', 'venv'];
const INSTALLED =
  /^(node_modules|\.?venv|vendor|\.bundle|\.yarn|\.pnp\..+|bower_components|Pods|__pypackages__|\.pixi)$/;

/** Never copied: tools recreate them, and some would replay a result that was computed for other code. */
const CACHES =
  /^(__pycache__|\.(cache|parcel-cache|turbo|nx|wireit|tox|nox|gradle|nyc_output|pnpm-store|eslintcache|coverage|testmondata|DS_Store|\w+_cache)|coverage|htmlcov|.+\.(tsbuildinfo|py[co]|log))$/;
/** Never copied: the agent's and strut's own files belong to the session that works in the original. */
const SESSION_FILES = /^(\.claude|\.pipeline|WORKING_STATE\.md)(\/|$)/;

/** Folders that a build tool fills by itself before it runs tests, each with the manifest that must be next to it. */
const BUILD_FOLDERS = new Map([
  ['target', /^(Cargo\.toml|pom\.xml|build\.sbt)$/],
  ['build', /^build\.gradle(\.kts)?$/],
  ['obj', /\.(cs|fs|vb)proj$/],
  ['bin', /\.(cs|fs|vb)proj$/],
]);

export const isVirtualEnv = (dir: string): boolean => statOf(join(dir, 'pyvenv.cfg')) !== undefined;

const isInstalled = (path: string): boolean =>
  INSTALLED.test(basename(path)) || isVirtualEnv(path) || statOf(join(path, 'conda-meta')) !== undefined;

export function isBuildToolFolder(path: string): boolean {
  const manifest = BUILD_FOLDERS.get(basename(path));
  return manifest !== undefined && listDir(dirname(path)).some(({ name }) => manifest.test(name));
}

export const isCache = (path: string): boolean => CACHES.test(basename(path)) || isBuildToolFolder(path);

/** Paths are relative to the project root. A folder includes everything in it. */
export interface UntrackedFiles {
  dependencies: string[];
  /** Ignored files that are neither dependencies nor caches: local settings, generated sources, build output. */
  otherIgnored: string[];
}

export async function classifyUntracked(worktree: Worktree): Promise<UntrackedFiles> {
  const { git, root } = worktree;
  const patterns = ALWAYS_INSTALLED.flatMap((name) => ['-x', name]);
  const args = ['ls-files', '-z', '-oi', '--exclude-standard', '--directory', ...patterns];
  const listed = await git.fields(args, LONG_GIT_TIMEOUT);
  const found: UntrackedFiles = { dependencies: [], otherIgnored: [] };
  let lastKept: string | undefined;
  for (const [at, entry] of listed.sort().entries()) {
    // For a folder that contains only ignored files, git lists both the folder and the files. Keep one or the other.
    if (lastKept?.endsWith('/') && entry.startsWith(lastKept)) continue;
    const path = entry.replace(/\/$/, '');
    const full = join(root, path);
    if (!isInstalled(full) && entry.endsWith('/') && listed[at + 1]?.startsWith(entry)) continue;
    lastKept = entry;
    if (isListedPlaceholder(root, path)) continue;
    if (SESSION_FILES.test(path) || path.split('/').some((name) => CACHES.test(name))) continue;
    if (isInstalled(full)) found.dependencies.push(path);
    else if (!isCache(full) && !statOf(join(full, '.git'))?.isFile()) found.otherIgnored.push(path);
  }
  for (const folder of statOf(join(root, '.gitmodules')) ? await worktree.submodules() : []) {
    const submodule = repositoryAt(folder, worktree);
    const within = submodule && (await classifyUntracked(submodule));
    for (const kind of ['dependencies', 'otherIgnored'] as const)
      found[kind].push(...(within?.[kind] ?? []).map((path) => join(folder, path).slice(root.length + 1)));
  }
  return found;
}
