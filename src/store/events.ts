// The `events` table: a copy of the audit log that can be queried.
import type { Database } from 'better-sqlite3';
import { prepared } from './database.ts';
import { endsWith, newestRecords } from './log-files.ts';
import { type AuditRecord, CHAIN_START, type Link } from './record.ts';

export const lastEvent = (db: Database): Link =>
  (prepared(db, 'SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1').get() as Link | undefined) ?? CHAIN_START;

export const hasEventKey = (db: Database, once: string): boolean =>
  prepared(db, 'SELECT 1 FROM events WHERE once = ?').get(once) !== undefined;

export function insertEvents(db: Database, records: Iterable<AuditRecord>): void {
  const insert = prepared(
    db,
    `INSERT OR IGNORE INTO events (seq, time, kind, project, session, decision, once, hash, record)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
  );
  for (const record of records) {
    const { seq, time, kind, project, session, decision, once, hash } = record;
    insert.run(seq, time, kind, project, session, decision, once, hash, JSON.stringify(record));
  }
}

/** Copies in what the log gained while the database was away, or just before a crash. Gives the last event. */
export function catchUp(db: Database, dir: string): Link {
  const last = lastEvent(db);
  if (endsWith(dir, last)) return last;
  insertEvents(db, newestRecords(dir, { afterSeq: last.seq }));
  return lastEvent(db);
}
