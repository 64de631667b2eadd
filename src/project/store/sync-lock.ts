// A lock for short synchronous work. proper-lockfile does not fit: its heartbeat timer cannot fire during such work.
import { closeSync, openSync, rmSync, unlinkSync, writeSync } from 'node:fs';
import { ignoreError } from '../../shared/errors.ts';
import { readText, statOf } from '../../shared/files.ts';
import { isProcessRunning } from '../../shared/processes.ts';

/** A lock this old whose process is gone was left by a kill. The delay allows for a holder in another container. */
const STALE_MS = 2000;
/** A lock this old is stale even if its pid is running, as the pid has presumably been reused. */
const ABANDONED_MS = 12_000;

export class SyncLockBusy extends Error {}

const tryAcquire = (lock: string): number | undefined => ignoreError(() => openSync(lock, 'wx', 0o600), 'EEXIST');

/** The age is read last, so that a lock which has just changed hands is seen to be new. */
function isStale(lock: string): boolean {
  const maxAge = isProcessRunning(Number(readText(lock))) ? ABANDONED_MS : STALE_MS;
  const stats = statOf(lock);
  return stats !== undefined && Math.abs(Date.now() - stats.mtimeMs) > maxAge;
}

/** Runs `work` while holding `PATH.lock`. Throws `SyncLockBusy` if another process holds it. */
export function withSyncLock(path: string, work: () => void): void {
  const lock = `${path}.lock`;
  let fd = tryAcquire(lock);
  if (fd === undefined && isStale(lock)) {
    rmSync(lock, { force: true, recursive: true }); // a folder in its place must not block the log for good
    fd = tryAcquire(lock);
  }
  if (fd === undefined) throw new SyncLockBusy();
  try {
    // On a full disk this fails, but the lock still holds, and `work` may fit in a block that its file has already.
    ignoreError(() => writeSync(fd, String(process.pid)));
    work();
  } finally {
    closeSync(fd);
    ignoreError(() => unlinkSync(lock), 'ENOENT');
  }
}
