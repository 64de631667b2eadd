import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from 'better-sqlite3';
import { type AuditEntry, type AuditRecord, CHAIN_START, type ChainLink, createRecord } from './audit-record.ts';
import { readChainHead } from './chain-head.ts';
import { writeTransaction } from './database.ts';
import { hasOnceKey, insertEvents, lastEvent, syncEventsFromLog } from './events-table.ts';
import { appendRecords, auditLogPath, newestRecords } from './log-files.ts';
import { redactEntry } from './redact.ts';
import { ensureStrutDir } from './state-folders.ts';
import { isSqliteError, StoreUnavailable, toStoreUnavailable } from './store-errors.ts';
import { SyncLockBusy, withSyncLock } from './sync-lock.ts';

export type { AuditEntry };

const LOCK_WAIT_MS = 30_000;
/** How far back a `once` key is looked for without the database. */
const RECENT_RECORDS = 200;

/** Where the chain ends, and which `once` keys it holds. */
interface Chain {
  head: ChainLink;
  hasKey(once: string): boolean;
}

/** The database or audit.head is ahead of the log only if the log was cut. Going on from there keeps the gap visible. */
function furthest(dir: string, found: ChainLink): ChainLink {
  const head = readChainHead(dir);
  return head && head.seq >= found.seq ? head : found;
}

function chainInDatabase(db: Database, dir: string): Chain {
  return { head: furthest(dir, syncEventsFromLog(db, dir)), hasKey: (once) => hasOnceKey(db, once) };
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
  return { head: furthest(dir, head), hasKey };
}

function extend({ head, hasKey }: Chain, entries: readonly AuditEntry[]): AuditRecord[] {
  const records: AuditRecord[] = [];
  const keys = new Set<string | undefined>();
  for (const entry of entries) {
    if (entry.once && (keys.has(entry.once) || hasKey(entry.once))) continue;
    keys.add(entry.once);
    records.push(createRecord(entry, records.at(-1) ?? head));
  }
  return records;
}

/** Gives the database's error, if any. It never yields under a lock, so calls in one process cannot wait on each other. */
function write(dir: string, db: Database | undefined, entries: readonly AuditEntry[]): unknown {
  const locked = (work: () => void) => withSyncLock(auditLogPath(dir), work);
  let logged = false;
  let failure: unknown;
  const inBoth = (db: Database) =>
    locked(() => {
      const records = extend(chainInDatabase(db, dir), entries);
      appendRecords(dir, records);
      logged = true;
      insertEvents(db, records);
    });
  try {
    // Refilling a new database takes long, and must not keep other writers from the log.
    if (db && lastEvent(db) === CHAIN_START) writeTransaction(db, () => syncEventsFromLog(db, dir));
    // Two processes can both take over one stale lock file. The transaction admits only one of them.
    if (db) writeTransaction(db, () => inBoth(db));
  } catch (error) {
    if (!isSqliteError(error)) throw error;
    failure = error;
  }
  if (!logged) locked(() => appendRecords(dir, extend(chainInLog(dir), entries)));
  return failure;
}

async function untilUnlocked<T>(dir: string, attempt: () => T): Promise<T> {
  const path = auditLogPath(dir);
  const deadline = Date.now() + LOCK_WAIT_MS;
  for (;;) {
    try {
      ensureStrutDir(dir);
      return attempt();
    } catch (error) {
      if (!(error instanceof SyncLockBusy)) throw toStoreUnavailable(path, error);
      if (Date.now() > deadline) throw new StoreUnavailable(`${path} stays locked. Remove ${path}.lock and try again.`);
      await sleep(2 + Math.random() * 20);
    }
  }
}

export const withLogLocked = (dir: string, work: () => void): Promise<void> =>
  untilUnlocked(dir, () => withSyncLock(auditLogPath(dir), work));

/** Appends to audit.jsonl and, where it works, to the database. Gives the error that kept it from there, if any. */
export async function appendAudit(
  dir: string,
  db: Database | undefined,
  batch: readonly AuditEntry[],
): Promise<unknown> {
  const entries = await Promise.all(batch.map(redactEntry));
  return untilUnlocked(dir, () => write(dir, db, entries));
}
