// A lock for work that never yields. proper-lockfile's heartbeat cannot beat during such work, and costs more than it.
import { closeSync, openSync, rmSync, unlinkSync, writeSync } from 'node:fs';
import { errorCode } from '../../shared/errors.ts';
import { readText, statOf } from '../../shared/files.ts';
import { isProcessRunning } from '../../shared/processes.ts';

/** A lock this old, whose holder is gone, was left by a kill. The wait covers a holder in another container. */
const STALE_MS = 2000;
/** By now, a process with the holder's id is taken to be another. */
const ABANDONED_MS = 12_000;

export class SyncLockBusy extends Error {}

function take(lock: string): number | undefined {
  try {
    return openSync(lock, 'wx', 0o600);
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return undefined;
    throw error;
  }
}

/** Its age is read last, so that a lock which has just changed hands is seen to be new. */
function isStale(lock: string): boolean {
  const patience = isProcessRunning(Number(readText(lock))) ? ABANDONED_MS : STALE_MS;
  const held = statOf(lock);
  return held !== undefined && Math.abs(Date.now() - held.mtimeMs) > patience;
}

function release(lock: string, fd: number): void {
  closeSync(fd);
  try {
    unlinkSync(lock);
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw error;
  }
}

function sign(fd: number): void {
  try {
    writeSync(fd, String(process.pid));
  } catch {
    // On a full disk the lock still holds, and the work may well fit in a block that its file has already.
  }
}

/** Runs `work` while holding `PATH.lock`. Throws `Locked` if another process holds it. */
export function withSyncLock(path: string, work: () => void): void {
  const lock = `${path}.lock`;
  let fd = take(lock);
  if (fd === undefined && isStale(lock)) {
    rmSync(lock, { force: true, recursive: true }); // a folder in its place must not block the log for good
    fd = take(lock);
  }
  if (fd === undefined) throw new SyncLockBusy();
  try {
    sign(fd);
    work();
  } finally {
    release(lock, fd);
  }
}
