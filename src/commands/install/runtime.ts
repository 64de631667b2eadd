// A runtime is all that strut needs at run time, in a folder named after its content.

import { createHash } from 'node:crypto';
import { copyFileSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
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

/** These are made on this machine for one version of Node, and made again for another, so they are no part of a runtime's name. */
const isForOneNode = ([path]: RuntimeFile): boolean =>
  (path.startsWith('dist/') && path.endsWith('.cache')) || path.endsWith(BUILT_ADDON);

export const isRuntimeIntact = (root: string, name: string): boolean => nameOf(filesIn(['.', root])) === name;

/** Copies the runtime at `from` beside the one in use, and proves that it works there. `addon` goes over the one in `from`. */
export function stageRuntime(from: string, { runtimes }: InstallLayout, env: Env, addon?: string): InstalledRuntime {
  const parts = new Map([...PARTS.map((part): RuntimeFile => [part, join(from, part)]), ...addonFiles(from)]);
  if (addon) parts.set(ADDON_PATH, addon);
  const files = [...parts].flatMap(filesIn);
  const name = nameOf(files);
  const root = join(runtimes, name);
  const staging = join(runtimes, 'staging');
  const prove = (dir: string) => {
    const fault = addonLoadError(dir, process.execPath, env);
    if (fault) throw new Refused(`${fault}\nNext: ${reinstallAdvice()}`);
  };
  try {
    if (isRuntimeIntact(root, name)) {
      // This Node may be another than the one that the runtime was installed with.
      const fitted = files.filter(isForOneNode);
      copy(fitted, staging);
      for (const [path] of fitted) move(join(staging, path), join(root, path));
      prove(root);
    } else {
      copy(files, staging);
      prove(staging);
      removeRecursive(root);
      move(staging, root);
    }
  } finally {
    removeRecursive(staging);
  }
  compileChunks(root);
  return { name, root, node: process.execPath, abi: process.versions.modules };
}

/** The runtime that this one replaces stays until the next upgrade, for the processes still running from it. */
export function activateRuntime(runtime: InstalledRuntime, layout: InstallLayout): void {
  const { name, node } = runtime;
  const previous = currentRuntime(layout.dir)?.name;
  writeFileAtomic(layout.current, formatCurrentRuntime({ ...runtime, node: shellPath(node) }));
  if (previous === name) return;
  for (const entry of listDir(layout.runtimes)) {
    if (entry.name !== name && entry.name !== previous) removeRecursive(join(layout.runtimes, entry.name));
  }
}

function filesIn([path, source]: RuntimeFile): RuntimeFile[] {
  if (statOf(source)?.isFile()) return [[path, source]];
  return listDir(source).flatMap(({ name }) => filesIn([path === '.' ? name : `${path}/${name}`, join(source, name)]));
}

function nameOf(files: RuntimeFile[]): string {
  const hash = createHash('sha256');
  for (const [path, source] of files.filter((file) => !isForOneNode(file)).sort(([a], [b]) => (a < b ? -1 : 1))) {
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
