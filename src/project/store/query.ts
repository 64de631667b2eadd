// The one way to read the audit log: from the database where it works, else from the files.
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

export type { EventFilter };

const PAGE = 1000;

/** The end of the last file that was closed before `since`. Nothing up to there need be read. */
function floorOf(dir: string, { since }: NormalizedFilter): number {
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

/** The log adds what the database has yet to copy. Pages leave the connection free between entries. */
function* fromBoth(db: Database, dir: string, wanted: NormalizedFilter, limit: number): Generator<AuditRecord> {
  const { seq } = lastEvent(db);
  yield* fromLog(dir, wanted, seq);
  const where = ['seq < @before AND seq > @floor', ...sqlConditions(wanted)].join(' AND ');
  const select = db.prepare<object, { seq: number; record: string }>(
    `SELECT seq, record FROM events WHERE ${where} ORDER BY seq DESC LIMIT @size`,
  );
  const floor = floorOf(dir, wanted);
  const size = Math.min(limit, PAGE);
  for (let before: number | undefined = seq + 1; before; ) {
    const page = select.all({ ...wanted, before, floor, size });
    for (const { record } of page) yield JSON.parse(record);
    before = page[size - 1]?.seq;
  }
}

/** Damage can lie anywhere in a database, so the log takes over from wherever it shows. */
function* fromEither(
  db: Database | undefined,
  dir: string,
  wanted: NormalizedFilter,
  limit: number,
): Generator<AuditRecord> {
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
  for (const record of fromLog(dir, wanted, floorOf(dir, wanted))) if (record.seq < reached) yield record;
}

/** Entries that match, newest first. They are read as the caller goes, so any number fits in memory. */
export async function eventsNewestFirst(
  store: Store,
  filter: EventFilter,
  limit = PAGE,
): Promise<Iterable<AuditRecord>> {
  return fromEither(await store.existingDb(), store.dir, await normalizeFilter(filter), limit);
}

/** The latest `limit` entries that match, oldest first. */
export async function latestEvents(store: Store, filter: EventFilter, limit: number): Promise<AuditRecord[]> {
  const records: AuditRecord[] = [];
  for (const record of await eventsNewestFirst(store, filter, limit)) if (records.push(record) >= limit) break;
  return records.reverse();
}
