import type { Database } from 'better-sqlite3';
import { retryWhile } from '../../shared/retry.ts';
import { type AuditEntry, type AuditRecord, CHAIN_START, type ChainLink, createRecord } from './audit-record.ts';
import { readChainHead } from './chain-head.ts';
import { writeTransaction } from './database.ts';
import { hasOnceKey, insertEvents, lastEvent, syncEventsFromLog } from './events-table.ts';
import { appendRecords, auditLogPath, newestRecords } from './log-files.ts';
import { redactEntry } from './redact.ts';
import { ensureStrutDir } from './state-folders.ts';
import { isSqliteError, StoreUnavailable, toStoreUnavailable } from './store-errors.ts';
import { SyncLockBusy, withSyncLock } from './sync-lock.ts';

const LOCK_WAIT_MS = 30_000;
/** How far back a `once` key is looked for without the database. */
const RECENT_RECORDS = 200;

/** Where the chain ends, and which `once` keys it holds. */
interface Chain {
  head: ChainLink;
  hasKey(once: string): boolean;
}

/** The database or audit.head is ahead of the log only if the log was truncated. Continuing from there keeps the gap visible. */
function latestHead(dir: string, found: ChainLink): ChainLink {
  const head = readChainHead(dir);
  return head && head.seq >= found.seq ? head : found;
}

function chainInLog(dir: string): Chain {
  const [head = CHAIN_START] = newestRecords(dir);
  const hasKey = (once: string) => {
    for (const record of newestRecords(dir)) {
      if (record.once === once) return true;
      if (record.seq <= head.seq - RECENT_RECORDS) break;
    }
    return false;
  };
  return { head: latestHead(dir, head), hasKey };
}

function chainRecords({ head, hasKey }: Chain, entries: readonly AuditEntry[]): AuditRecord[] {
  const records: AuditRecord[] = [];
  const keys = new Set<string | undefined>();
  for (const entry of entries) {
    if (entry.once && (keys.has(entry.once) || hasKey(entry.once))) continue;
    keys.add(entry.once);
    records.push(createRecord(entry, records.at(-1) ?? head));
  }
  return records;
}

/** Returns the database's error, if any. It is synchronous, so two calls in one process cannot wait for each other's lock. */
function write(dir: string, db: Database | undefined, entries: readonly AuditEntry[]): unknown {
  const locked = (work: () => void) => withSyncLock(auditLogPath(dir), work);
  let logged = false;
  let failure: unknown;
  const inBoth = (db: Database) =>
    locked(() => {
      const head = latestHead(dir, syncEventsFromLog(db, dir));
      const records = chainRecords({ head, hasKey: (once) => hasOnceKey(db, once) }, entries);
      appendRecords(dir, records);
      logged = true;
      insertEvents(db, records);
    });
  try {
    // Refilling a new database is slow, so it is done before taking the log's lock.
    if (db && lastEvent(db) === CHAIN_START) writeTransaction(db, () => syncEventsFromLog(db, dir));
    // Two processes can both take over one stale lock file. The transaction admits only one of them.
    if (db) writeTransaction(db, () => inBoth(db));
  } catch (error) {
    if (!isSqliteError(error)) throw error;
    failure = error;
  }
  if (!logged) locked(() => appendRecords(dir, chainRecords(chainInLog(dir), entries)));
  return failure;
}

function retryWhileLocked<T>(dir: string, attempt: () => T): Promise<T> {
  const path = auditLogPath(dir);
  const isLocked = (error: unknown) => error instanceof SyncLockBusy;
  return retryWhile(isLocked, LOCK_WAIT_MS, () => {
    ensureStrutDir(dir);
    return attempt();
  }).catch((error) => {
    if (!isLocked(error)) throw toStoreUnavailable(path, error);
    throw new StoreUnavailable(`${path} stays locked. Remove ${path}.lock and try again.`);
  });
}

export const withLogLocked = (dir: string, work: () => void): Promise<void> =>
  retryWhileLocked(dir, () => withSyncLock(auditLogPath(dir), work));

/** Appends to audit.jsonl and, if possible, to the database. Resolves to the database's error, if there was one. */
export async function appendAudit(
  dir: string,
  db: Database | undefined,
  batch: readonly AuditEntry[],
): Promise<unknown> {
  const entries = await Promise.all(batch.map(redactEntry));
  return retryWhileLocked(dir, () => write(dir, db, entries));
}
