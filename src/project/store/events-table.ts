// The `events` table: a copy of the audit log that can be queried.
import type { Database } from 'better-sqlite3';
import { type AuditRecord, CHAIN_START, type ChainLink } from './audit-record.ts';
import { cachedStatement } from './database.ts';
import { logEndsWith, newestRecords } from './log-files.ts';

export const lastEvent = (db: Database): ChainLink =>
  (cachedStatement(db, 'SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1').get() as ChainLink | undefined) ??
  CHAIN_START;

export const hasOnceKey = (db: Database, once: string): boolean =>
  cachedStatement(db, 'SELECT 1 FROM events WHERE once = ?').get(once) !== undefined;

export function insertEvents(db: Database, records: Iterable<AuditRecord>): void {
  const insert = cachedStatement(
    db,
    `INSERT OR IGNORE INTO events (seq, time, kind, project, session, decision, once, hash, record)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
  );
  for (const record of records) {
    const { seq, time, kind, project, session, decision, once, hash } = record;
    insert.run(seq, time, kind, project, session, decision, once, hash, JSON.stringify(record));
  }
}

/** Copies in the records that the log has and the database lacks, as after an outage or a crash. Returns the last event. */
export function syncEventsFromLog(db: Database, dir: string): ChainLink {
  const last = lastEvent(db);
  if (logEndsWith(dir, last)) return last;
  insertEvents(db, newestRecords(dir, { afterSeq: last.seq }));
  return lastEvent(db);
}
