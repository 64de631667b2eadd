// A runtime is all that strut needs at run time, in a folder named after its content.

import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { copyFileSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Env } from '../base/caller.ts';
import { type Current, currentLine, currentRuntime } from '../base/current-runtime.ts';
import { removeAll, replaceFile } from '../base/disk.ts';
import { Refused } from '../base/errors.ts';
import { listDir, statOf } from '../base/files.ts';
import { reinstallAdvice } from '../base/origin.ts';
import { compileChunks } from './code-cache.ts';
import { type Layout, shellPath } from './layout.ts';

export const SHELL_DIR = 'src/install/shell';
const PARTS = ['LICENSE', 'dist', 'workflows', 'plugin', 'example', 'kit', SHELL_DIR];

const SQLITE = 'better-sqlite3';
const ADDON = 'build/Release/better_sqlite3.node';

/** V8's compiled code differs from one build to the next, and only saves time, so it is no part of a runtime's name. */
const isCodeCache = ([path]: RuntimeFile): boolean => path.startsWith('dist/') && path.endsWith('.cache');

/** A path inside the runtime, and the file that has its content. */
type RuntimeFile = [path: string, source: string];

export const isIntact = (root: string, name: string): boolean => nameOf(filesUnder(root, '.')) === name;

/** Tried in a process of its own, which a mismatched addon may crash. */
export function addonFault(root: string, node: string, env: Env): string | undefined {
  const open = `require('${SQLITE}')(':memory:', { nativeBinding: require('${SQLITE}/${ADDON}') })`;
  const probe = `try { ${open} } catch (e) { console.log(e.message); process.exit(1) }`;
  const options = { cwd: root, env: { ...env, NODE_OPTIONS: undefined }, encoding: 'utf8' } as const;
  const { status, signal, stdout, error } = spawnSync(node, ['-e', probe], options);
  if (status === 0) return undefined;
  const cause = error?.message ?? signal ?? stdout.replace(/\s+/g, ' ').trim().slice(0, 300);
  return `The SQLite addon does not load in ${node}: ${cause}`;
}

/** Copies the runtime at `from` beside the one in use, and proves that it works there. */
export function stageRuntime(from: string, { runtimes }: Layout, env: Env): Current {
  const files = [...PARTS.flatMap((part) => filesUnder(from, part)), ...packageFiles(from)];
  const name = nameOf(files);
  const root = join(runtimes, name);
  const staging = join(runtimes, 'staging');
  const present = isIntact(root, name);
  try {
    copy(present ? files.filter(isCodeCache) : files, staging);
    const fault = addonFault(present ? root : staging, process.execPath, env);
    if (fault) throw new Refused(`${fault}\nNext: ${reinstallAdvice()}`);
    if (present) {
      // This Node may be another than the one that the runtime's caches were made for.
      for (const [path] of files.filter(isCodeCache)) renameSync(join(staging, path), join(root, path));
    } else {
      removeAll(root);
      renameSync(staging, root);
    }
  } finally {
    removeAll(staging);
  }
  compileChunks(root);
  return { name, root, node: process.execPath, abi: process.versions.modules };
}

/** The runtime that this one replaces stays until the next upgrade, for the processes still running from it. */
export function switchTo(runtime: Current, layout: Layout): void {
  const { name, node } = runtime;
  const previous = currentRuntime(layout.dir)?.name;
  replaceFile(layout.current, currentLine({ ...runtime, node: shellPath(node) }));
  if (previous === name) return;
  for (const entry of listDir(layout.runtimes)) {
    if (entry.name !== name && entry.name !== previous) removeAll(join(layout.runtimes, entry.name));
  }
}

function filesUnder(root: string, path: string): RuntimeFile[] {
  const source = join(root, path);
  if (statOf(source)?.isFile()) return [[path, source]];
  return listDir(source).flatMap(({ name }) => filesUnder(root, path === '.' ? name : `${path}/${name}`));
}

function packageFiles(from: string): RuntimeFile[] {
  const dir = dirname(manifestOf(SQLITE, join(from, 'package.json')));
  return ['package.json', 'LICENSE', 'lib', ADDON]
    .flatMap((part) => filesUnder(dir, part))
    .map(([path, source]) => [`node_modules/${SQLITE}/${path}`, source]);
}

function manifestOf(name: string, dependant: string): string {
  try {
    return createRequire(dependant).resolve(`${name}/package.json`);
  } catch {
    throw new Refused(`The package ${name} is missing. Next: ${reinstallAdvice()}`);
  }
}

function nameOf(files: RuntimeFile[]): string {
  const hash = createHash('sha256');
  for (const [path, source] of files.filter((file) => !isCodeCache(file)).sort(([a], [b]) => (a < b ? -1 : 1))) {
    const bytes = readFileSync(source);
    hash.update(`${path}\0${bytes.length}\0`).update(bytes);
  }
  return hash.digest('hex').slice(0, 16);
}

function copy(files: RuntimeFile[], to: string): void {
  removeAll(to);
  for (const [path, source] of files) {
    mkdirSync(dirname(join(to, path)), { recursive: true });
    copyFileSync(source, join(to, path));
  }
}
