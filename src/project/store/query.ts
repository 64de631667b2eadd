// Queries the audit log: from the database if it works, otherwise from the log files.
import type { Database } from 'better-sqlite3';
import type { AuditRecord } from './audit-record.ts';
import {
  type EventFilter,
  linePrefilter,
  matchesFilter,
  type NormalizedFilter,
  normalizeFilter,
  sqlConditions,
} from './event-filter.ts';
import { lastEvent } from './events-table.ts';
import { lastRecord, newestRecords, rotatedLogPaths } from './log-files.ts';
import type { Store } from './store.ts';
import { isSqliteError } from './store-errors.ts';

const PAGE_SIZE = 1000;

/** The last `seq` of the newest rotated file that ends before `since`. No record up to there can match. */
function lastSeqBefore(dir: string, { since }: NormalizedFilter): number {
  let floor = 0;
  for (const path of since ? rotatedLogPaths(dir) : []) {
    const last = lastRecord(path);
    if (!last || matchesFilter(last, { since })) break;
    floor = last.seq;
  }
  return floor;
}

const fromLog = (dir: string, wanted: NormalizedFilter, afterSeq: number): Iterable<AuditRecord> =>
  newestRecords(dir, { afterSeq, mayMatch: linePrefilter(wanted), matches: (record) => matchesFilter(record, wanted) });

/** Starts with the log's records that the database lacks. Rows are read in pages, so no query stays open between yields. */
function* fromDatabase(db: Database, dir: string, wanted: NormalizedFilter, limit: number): Generator<AuditRecord> {
  const { seq } = lastEvent(db);
  yield* fromLog(dir, wanted, seq);
  const where = ['seq < @before AND seq > @floor', ...sqlConditions(wanted)].join(' AND ');
  const select = db.prepare<object, { seq: number; record: string }>(
    `SELECT seq, record FROM events WHERE ${where} ORDER BY seq DESC LIMIT @size`,
  );
  const floor = lastSeqBefore(dir, wanted);
  const size = Math.min(limit, PAGE_SIZE);
  for (let before: number | undefined = seq + 1; before; ) {
    const page = select.all({ ...wanted, before, floor, size });
    for (const { record } of page) yield JSON.parse(record);
    before = page[size - 1]?.seq;
  }
}

/** A database can be corrupt anywhere, so on an error the log files take over from the last record that was read. */
function* withLogFallback(db: Database | undefined, dir: string, wanted: NormalizedFilter, limit: number) {
  let reached = Number.POSITIVE_INFINITY;
  try {
    for (const record of db ? fromDatabase(db, dir, wanted, limit) : []) {
      reached = record.seq;
      yield record;
    }
    if (db) return;
  } catch (error) {
    if (!isSqliteError(error) && !(error instanceof SyntaxError)) throw error;
  }
  for (const record of fromLog(dir, wanted, lastSeqBefore(dir, wanted))) if (record.seq < reached) yield record;
}

/** Entries that match, newest first. They are read lazily, so any number fits in memory. `limit` only sets the page size. */
export async function eventsNewestFirst(
  store: Store,
  filter: EventFilter,
  limit = PAGE_SIZE,
): Promise<Iterable<AuditRecord>> {
  return withLogFallback(await store.existingDb(), store.dir, await normalizeFilter(filter), limit);
}

/** The latest `limit` entries that match, oldest first. */
export async function latestEvents(store: Store, filter: EventFilter, limit: number): Promise<AuditRecord[]> {
  const records: AuditRecord[] = [];
  for (const record of await eventsNewestFirst(store, filter, limit)) if (records.push(record) >= limit) break;
  return records.reverse();
}
