// A runtime is a copy of all the files that strut needs in order to run, in a folder named after their hash.

import { createHash } from 'node:crypto';
import { copyFileSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ensureStrutDir } from '../../project/store/state-folders.ts';
import type { Env } from '../../shared/caller.ts';
import { currentRuntime, formatCurrentRuntime, type InstalledRuntime } from '../../shared/current-runtime.ts';
import { Refused } from '../../shared/errors.ts';
import { listDir, statOf } from '../../shared/files.ts';
import { reinstallAdvice } from '../../shared/install-source.ts';
import { removeRecursive, writeFileAtomic } from '../../shared/write-files.ts';
import { compileChunks } from './code-cache.ts';
import { type InstallLayout, shellPath } from './layout.ts';
import { ADDON_PATH, addonFiles, addonLoadError, BUILT_ADDON, type RuntimeFile } from './sqlite-addon.ts';

export const SHELL_DIR = 'src/commands/install/shell';
const PARTS = ['LICENSE', 'dist', 'workflows', 'plugin', 'example', 'kit', SHELL_DIR];

/** Code caches and a compiled addon are rebuilt for each version of Node, so the runtime's hash leaves them out. */
const isNodeSpecific = ([path]: RuntimeFile): boolean =>
  (path.startsWith('dist/') && path.endsWith('.cache')) || path.endsWith(BUILT_ADDON);

export const isRuntimeIntact = (root: string, name: string): boolean => hashFiles(filesIn(['.', root])) === name;

/**
 * Copies the runtime at `from` beside the one in use, and checks that SQLite loads there. It does not activate the copy.
 * `addon` is a newly built addon to use in place of the one in `from`.
 */
export function stageRuntime(from: string, { dir, runtimes }: InstallLayout, env: Env, addon?: string) {
  ensureStrutDir(dir);
  const parts = new Map([...PARTS.map((part): RuntimeFile => [part, join(from, part)]), ...addonFiles(from)]);
  if (addon) parts.set(ADDON_PATH, addon);
  const files = [...parts].flatMap(filesIn);
  const name = hashFiles(files);
  const root = join(runtimes, name);
  const staging = join(runtimes, 'staging');
  const assertAddonLoads = (folder: string) => {
    const loadError = addonLoadError(folder, process.execPath, env);
    if (loadError) throw new Refused(`${loadError}\nNext: ${reinstallAdvice()}`);
  };
  try {
    if (isRuntimeIntact(root, name)) {
      // The same version is installed already, but perhaps for another Node.
      const nodeSpecific = files.filter(isNodeSpecific);
      copy(nodeSpecific, staging);
      for (const [path] of nodeSpecific) move(join(staging, path), join(root, path));
      assertAddonLoads(root);
    } else {
      copy(files, staging);
      assertAddonLoads(staging);
      removeRecursive(root);
      move(staging, root);
    }
  } finally {
    removeRecursive(staging);
  }
  compileChunks(root);
  return { name, root, node: process.execPath, abi: process.versions.modules };
}

/** Makes `runtime` the current one, and deletes older ones. The previous one stays, as processes may still be using it. */
export function activateRuntime(runtime: InstalledRuntime, layout: InstallLayout): void {
  const { name, node } = runtime;
  const previous = currentRuntime(layout.dir)?.name;
  writeFileAtomic(layout.current, formatCurrentRuntime({ ...runtime, node: shellPath(node) }));
  if (previous === name) return;
  for (const entry of listDir(layout.runtimes)) {
    if (entry.name !== name && entry.name !== previous) removeRecursive(join(layout.runtimes, entry.name));
  }
}

/** Expands a folder into the files under it. A source that does not exist gives none. */
function filesIn([path, source]: RuntimeFile): RuntimeFile[] {
  if (statOf(source)?.isFile()) return [[path, source]];
  return listDir(source).flatMap(({ name }) => filesIn([path === '.' ? name : `${path}/${name}`, join(source, name)]));
}

function hashFiles(files: RuntimeFile[]): string {
  const hash = createHash('sha256');
  for (const [path, source] of files.filter((file) => !isNodeSpecific(file)).sort(([a], [b]) => (a < b ? -1 : 1))) {
    const bytes = readFileSync(source);
    hash.update(`${path}\0${bytes.length}\0`).update(bytes);
  }
  return hash.digest('hex').slice(0, 16);
}

function copy(files: RuntimeFile[], to: string): void {
  removeRecursive(to);
  for (const [path, source] of files) {
    mkdirSync(dirname(join(to, path)), { recursive: true });
    copyFileSync(source, join(to, path));
  }
}

function move(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  renameSync(from, to);
}
