import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from 'better-sqlite3';
import { immediately, isSqliteError, StoreUnavailable, unavailable } from './database.ts';
import { catchUp, hasEventKey, insertEvents } from './events.ts';
import { ensureStrutDir } from './folder.ts';
import { Locked, whileLocked } from './lock.ts';
import { appendRecords, logPath, newestRecords } from './log-files.ts';
import { type AuditEntry, type AuditRecord, CHAIN_START, type Link, seal } from './record.ts';
import { scrub } from './scrub.ts';

export type { AuditEntry };

const LOCK_WAIT_MS = 15_000;
/** How far back a `once` key is looked for without the database. */
const RECENT_RECORDS = 200;

/** Where the chain ends, and which `once` keys it holds. */
interface Chain {
  head: Link;
  hasKey(once: string): boolean;
}

/** The database's head is ahead of the log's only if the log was cut. Going on from there keeps the gap visible. */
function chainInDatabase(db: Database, dir: string): Chain {
  return { head: catchUp(db, dir), hasKey: (once) => hasEventKey(db, once) };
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
  return { head, hasKey };
}

function extend({ head, hasKey }: Chain, entries: readonly AuditEntry[]): AuditRecord[] {
  const records: AuditRecord[] = [];
  const keys = new Set<string | undefined>();
  for (const entry of entries) {
    if (entry.once && (keys.has(entry.once) || hasKey(entry.once))) continue;
    keys.add(entry.once);
    records.push(seal(entry, records.at(-1) ?? head));
  }
  return records;
}

/** Never yields while it holds a lock, so calls within one process cannot wait on each other. */
function write(dir: string, db: Database | undefined, entries: readonly AuditEntry[]): void {
  const locked = (work: () => void) => whileLocked(logPath(dir), work);
  let logged = false;
  const inBoth = (db: Database) =>
    locked(() => {
      const records = extend(chainInDatabase(db, dir), entries);
      appendRecords(dir, records);
      logged = true;
      insertEvents(db, records);
    });
  try {
    // Two processes can both take over one stale lock file. The transaction admits only one of them.
    if (db) immediately(db, () => inBoth(db));
  } catch (error) {
    if (!isSqliteError(error)) throw error;
  }
  if (!logged) locked(() => appendRecords(dir, extend(chainInLog(dir), entries)));
}

/** Appends to audit.jsonl and, where it works, to the database. */
export async function appendAudit(dir: string, db: Database | undefined, batch: readonly AuditEntry[]): Promise<void> {
  const entries = await Promise.all(batch.map(scrub));
  const path = logPath(dir);
  const deadline = Date.now() + LOCK_WAIT_MS;
  for (;;) {
    try {
      ensureStrutDir(dir);
      return write(dir, db, entries);
    } catch (error) {
      if (!(error instanceof Locked)) throw unavailable(path, error);
      if (Date.now() > deadline) throw new StoreUnavailable(`${path} stays locked. Remove ${path}.lock and try again.`);
      await sleep(2 + Math.random() * 20);
    }
  }
}
