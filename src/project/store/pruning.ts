// Deletes old audit records. A `prune` record says how many, and is written first. So a kill at any point leaves a log
// that verifies, while a log whose start is missing without such a record does not.
import { fsyncSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from 'better-sqlite3';
import { statOf, withOpenFile } from '../../shared/files.ts';
import { DAY_MS } from '../../shared/time.ts';
import { withLogLocked } from './audit.ts';
import { type AuditRecord, CHAIN_START, type ChainLink } from './audit-record.ts';
import { writeTransactionWithRetry } from './database.ts';
import { auditLogPath, firstRecord, lastRecord, rotatedLogPaths, rotateLog } from './log-files.ts';
import { latestEvents } from './query.ts';
import type { Store } from './store.ts';

/** The log is rotated by age as well as size, since only whole files are deleted. */
const ROTATE_MS = 7 * DAY_MS;
/** Rows are deleted in batches, so that hooks can write in between. */
const BATCH_ROWS = 5000;

export interface LogLimits {
  /** Entries from before this time have expired. */
  before: number;
  bytes: number;
}

export interface ExpiredLog {
  paths: string[];
  bytes: number;
  /** The last entry in those files. */
  lastExpired?: AuditRecord;
}

/** For a `prune` record, the last entry that it says was deleted. */
export function prunedThrough({ kind, detail }: AuditRecord): ChainLink | undefined {
  const through = kind === 'prune' ? (detail?.through as ChainLink | undefined) : undefined;
  return Number.isSafeInteger(through?.seq) ? through : undefined;
}

const sizeOf = (path: string): number => statOf(path)?.size ?? 0;

function isOld(dir: string): boolean {
  const first = firstRecord(auditLogPath(dir));
  return first !== undefined && Date.parse(first.time) < Date.now() - ROTATE_MS;
}

export const rotateIfOld = (dir: string): Promise<void> => withLogLocked(dir, () => isOld(dir) && rotateLog(dir));

/**
 * The rotated files to delete: from the oldest on, while a file holds only expired entries or the log is too large.
 * `asIfRotated` is for a dry run, which must not rotate the current file.
 */
export function findExpiredLog(dir: string, limits: LogLimits, asIfRotated: boolean): ExpiredLog {
  const rotated = rotatedLogPaths(dir);
  const total = [...rotated, auditLogPath(dir)].reduce((sum, path) => sum + sizeOf(path), 0);
  const expired: ExpiredLog = { paths: [], bytes: 0 };
  for (const path of asIfRotated && isOld(dir) ? [...rotated, auditLogPath(dir)] : rotated) {
    const last = lastRecord(path);
    const time = last ? Date.parse(last.time) : (statOf(path)?.mtimeMs ?? 0);
    if (time >= limits.before && total - expired.bytes <= limits.bytes) break;
    expired.paths.push(path);
    expired.bytes += sizeOf(path);
    expired.lastExpired = last ?? expired.lastExpired;
  }
  return expired;
}

async function dropEvents(db: Database, through: number): Promise<void> {
  const drop = db.prepare('DELETE FROM events WHERE seq IN (SELECT seq FROM events WHERE seq <= ? LIMIT ?)');
  while ((await writeTransactionWithRetry(db, () => drop.run(through, BATCH_ROWS))).changes > 0) {
    await sleep(20);
  }
}

/** Deletes the files and their rows. Also finishes an earlier pruning that was killed, or ran without the database. */
export async function pruneLog(store: Store, { paths, lastExpired }: ExpiredLog): Promise<void> {
  const [earlier] = await latestEvents(store, { kind: 'prune' }, 1);
  let through = (earlier && prunedThrough(earlier)) ?? CHAIN_START;
  if (lastExpired && lastExpired.seq > through.seq) {
    through = { seq: lastExpired.seq, hash: lastExpired.hash };
    const summary = `pruned the log through entry ${lastExpired.seq}, of ${lastExpired.time.slice(0, 10)}`;
    await store.audit({ kind: 'prune', summary, detail: { through } });
  }
  if (paths.length > 0) withOpenFile(auditLogPath(store.dir), 'a', fsyncSync);
  for (const path of paths) rmSync(path, { force: true });
  await store.syncDatabase();
  const db = await store.existingDb();
  if (db) await dropEvents(db, through.seq);
}
