// Folders for temporary copies. A project's next copy gets the same path, and so reuses dependencies and build caches.

import { lstatSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Env } from '../../../shared/caller.ts';
import { errorCode, Refused } from '../../../shared/errors.ts';
import { entryExists, isWithin, listDir, readText, resolveRealPath, statOf } from '../../../shared/files.ts';
import { shortHash } from '../../../shared/hash.ts';
import { startProcess } from '../../../shared/processes.ts';
import { isWritableFolder, removeFolder } from '../../../shared/temp-folder.ts';

const UNUSED_MS = 24 * 3600_000;
const STALE_LOCK_MS = 60_000;

/** Removes a folder once its input closes, as when strut ends, even by SIGKILL. The rename frees the name at once. */
const CLEANUP_SCRIPT = 'read -r _; mv "$1" "$1.$$" && chmod -R u+rwX "$1.$$"; rm -rf "$1.$$"';

type CopyTempDir = ReturnType<typeof subfoldersOf>;

/** `workDir` holds the copy, and is removed after each use. `cache` holds what the next copy can reuse. */
const subfoldersOf = (dir: string) => ({ workDir: join(dir, 'work'), cache: join(dir, 'cache') });

/** Outside the project, or Node would find the original's packages. /tmp comes last, as it is often in RAM. */
function copiesFolder(env: Env, root: string): string {
  const parent = [env.TMPDIR, '/var/tmp', tmpdir(), '/tmp'].find(
    (dir) => dir && isWritableFolder(dir) && !isWithin(root, resolveRealPath(dir)),
  );
  if (!parent) throw new Refused('There is no folder for a copy of the project. Next: set TMPDIR to one outside it');
  const user = process.getuid?.();
  const dir = join(realpathSync(parent), `strut-copies-${user ?? 'own'}`);
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const stats = lstatSync(dir);
  if (user !== undefined && (!stats.isDirectory() || stats.uid !== user || stats.mode & 0o077))
    throw new Refused(`${dir} is not a private folder of yours. Next: remove it, or set TMPDIR to another folder`);
  return dir;
}

/** Returns a function that releases the lock, or undefined if another process holds it. */
async function tryLock(dir: string, onCompromised: () => void = () => {}): Promise<(() => Promise<void>) | undefined> {
  const { lock } = await import('proper-lockfile');
  try {
    const release = await lock(dir, { realpath: false, stale: STALE_LOCK_MS, onCompromised });
    return () => release().catch(() => {});
  } catch (error) {
    if (errorCode(error) === 'ELOCKED') return undefined;
    throw error;
  }
}

/** Removes what a crash left behind, and the caches of projects that are gone or have had no copy for a day. */
async function removeAbandoned(folder: string): Promise<void> {
  for (const name of new Set(listDir(folder).map((entry) => entry.name.replace(/\.lock$/, '')))) {
    const dir = join(folder, name);
    const marker = join(dir, 'project');
    const isRecent = Date.now() - (statOf(marker)?.mtimeMs ?? 0) < UNUSED_MS;
    if (isRecent && statOf(readText(marker) ?? '') && !entryExists(subfoldersOf(dir).workDir)) continue;
    const release = await tryLock(dir);
    // What cannot be removed now is no reason to fail another project's check.
    if (release) await removeFolder(dir).then(release, release);
  }
}

async function useFolder<T>(dir: string, root: string, work: (dirs: CopyTempDir) => Promise<T>): Promise<T> {
  const dirs = subfoldersOf(dir);
  const cleanup = startProcess('/bin/sh', ['-c', CLEANUP_SCRIPT, 'strut', dir], {
    cwd: '/',
    env: { PATH: '/usr/bin:/bin' },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  }).on('error', () => {});
  try {
    await removeFolder(dirs.workDir);
    mkdirSync(dirs.workDir, { recursive: true, mode: 0o700 });
    writeFileSync(join(dir, 'project'), root);
    return await work(dirs);
  } finally {
    await removeFolder(listDir(dirs.cache).length ? dirs.workDir : dir).finally(() => cleanup.kill('SIGKILL'));
  }
}

/** Calls `work` with a private, locked folder for the project at `root`. Concurrent copies each get their own. */
export async function withCopyTempDir<T>(env: Env, root: string, work: (dirs: CopyTempDir) => Promise<T>): Promise<T> {
  const folder = copiesFolder(env, root);
  await removeAbandoned(folder);
  for (let number = 1; ; number++) {
    const dir = join(folder, `${shortHash(root).slice(0, 10)}-${number}`);
    let hasLostLock = false;
    const release = await tryLock(dir, () => {
      hasLostLock = true;
    });
    if (!release) continue;
    const result = await useFolder(dir, root, work).finally(release);
    if (!hasLostLock) return result;
    throw new Refused('Another strut took over the copy while this one was paused. Next: run this command again');
  }
}
