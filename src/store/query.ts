// The one way to read the audit log: from the database where it works, else from the files.
import type { Database } from 'better-sqlite3';
import { isSqliteError } from './database.ts';
import { lastEvent } from './events.ts';
import { asStored, conditionsOf, type EventFilter, matches, type Wanted } from './filter.ts';
import { newestRecords } from './log-files.ts';
import type { AuditRecord } from './record.ts';
import type { Store } from './store.ts';

export type { EventFilter };

const PAGE = 1000;

function* fromLog(dir: string, wanted: Wanted, afterSeq = 0): Generator<AuditRecord> {
  for (const record of newestRecords(dir)) {
    if (record.seq <= afterSeq) return;
    if (matches(record, wanted)) yield record;
  }
}

/** The log adds what the database has yet to copy. Pages leave the connection free between entries. */
function* fromBoth(db: Database, dir: string, wanted: Wanted, limit: number): Generator<AuditRecord> {
  const { seq } = lastEvent(db);
  yield* fromLog(dir, wanted, seq);
  const where = ['seq < @before', ...conditionsOf(wanted)].join(' AND ');
  const select = db.prepare<object, { seq: number; record: string }>(
    `SELECT seq, record FROM events WHERE ${where} ORDER BY seq DESC LIMIT @size`,
  );
  const size = Math.min(limit, PAGE);
  for (let before: number | undefined = seq + 1; before; ) {
    const page = select.all({ ...wanted, before, size });
    for (const { record } of page) yield JSON.parse(record);
    before = page[size - 1]?.seq;
  }
}

/** Damage can lie anywhere in a database, so the log takes over from wherever it shows. */
function* fromEither(db: Database | undefined, dir: string, wanted: Wanted, limit: number): Generator<AuditRecord> {
  let reached = Number.POSITIVE_INFINITY;
  try {
    for (const record of db ? fromBoth(db, dir, wanted, limit) : []) {
      reached = record.seq;
      yield record;
    }
    if (db) return;
  } catch (error) {
    if (!isSqliteError(error) && !(error instanceof SyntaxError)) throw error;
  }
  for (const record of fromLog(dir, wanted)) if (record.seq < reached) yield record;
}

/** Entries that match, newest first. They are read as the caller goes, so any number fits in memory. */
export async function newestEvents(store: Store, filter: EventFilter, limit = PAGE): Promise<Iterable<AuditRecord>> {
  return fromEither(await store.existingDb(), store.dir, await asStored(filter), limit);
}

/** The latest `limit` entries that match, oldest first. */
export async function latestEvents(store: Store, filter: EventFilter, limit: number): Promise<AuditRecord[]> {
  const records: AuditRecord[] = [];
  for (const record of await newestEvents(store, filter, limit)) if (records.push(record) >= limit) break;
  return records.reverse();
}
