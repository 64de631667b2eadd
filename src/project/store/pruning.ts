// Drops the start of the chain. An entry in the chain says how much, before anything goes, so that a kill at any
// point leaves a log that verifies, and a start that is missing without such an entry does not.
import { closeSync, fsyncSync, openSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from 'better-sqlite3';
import { statOf } from '../../shared/files.ts';
import { DAY_MS } from '../../shared/time.ts';
import { withLogLocked } from './audit.ts';
import { type AuditRecord, CHAIN_START, type ChainLink } from './audit-record.ts';
import { writeTransactionWithRetry } from './database.ts';
import { auditLogPath, firstRecord, lastRecord, rotatedLogPaths, rotateLog } from './log-files.ts';
import { latestEvents } from './query.ts';
import type { Store } from './store.ts';

/** A quiet log is rotated by age too, since only whole files are dropped. */
const ROTATE_MS = 7 * DAY_MS;
/** Hooks get their turn between batches. */
const BATCH_ROWS = 5000;

export interface LogLimits {
  /** Entries from before this time have expired. */
  before: number;
  bytes: number;
}

export interface ExpiredLog {
  paths: string[];
  bytes: number;
  /** The last entry in them. */
  lastExpired?: AuditRecord;
}

/** The last entry that this one says was pruned. */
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
 * The oldest closed files, for as long as they hold only expired entries or the log is too large.
 * `asIfRotated` is for a trial, which must not rotate the current file.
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

function flush(path: string): void {
  const fd = openSync(path, 'a', 0o600);
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

async function dropEvents(db: Database, through: number): Promise<void> {
  const drop = db.prepare('DELETE FROM events WHERE seq IN (SELECT seq FROM events WHERE seq <= ? LIMIT ?)');
  while ((await writeTransactionWithRetry(db, () => drop.run(through, BATCH_ROWS))).changes > 0) {
    await sleep(20);
  }
}

/** Also ends what a killed run, or one without the database, left undone. */
export async function pruneLog(store: Store, { paths, lastExpired: last }: ExpiredLog): Promise<void> {
  const [earlier] = await latestEvents(store, { kind: 'prune' }, 1);
  let through = (earlier && prunedThrough(earlier)) ?? CHAIN_START;
  if (last && last.seq > through.seq) {
    through = { seq: last.seq, hash: last.hash };
    const summary = `pruned the log through entry ${last.seq}, of ${last.time.slice(0, 10)}`;
    await store.audit({ kind: 'prune', summary, detail: { through } });
  }
  if (paths.length > 0) flush(auditLogPath(store.dir));
  for (const path of paths) rmSync(path, { force: true });
  await store.syncDatabase();
  const db = await store.existingDb();
  if (db) await dropEvents(db, through.seq);
}
