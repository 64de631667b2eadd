import { setTimeout as sleep } from 'node:timers/promises';
import type { AuditRecord } from './audit-record.ts';
import { type EventFilter, matchesFilter, normalizeFilter } from './event-filter.ts';
import { newestRecords } from './log-files.ts';

const POLL_MS = 200;

/** If the log is deleted, numbering restarts at 1, so times are compared too. */
function recordsAfter(dir: string, seen?: AuditRecord): AuditRecord[] {
  const records: AuditRecord[] = [];
  for (const record of newestRecords(dir)) {
    if (seen && record.seq <= seen.seq && record.time <= seen.time) break;
    records.push(record);
  }
  return records.reverse();
}

/** Polls the log forever, yielding batches of the records after `seen` that match any filter. It follows rotation. */
export async function* followEvents(
  dir: string,
  filters: EventFilter[],
  seen?: AuditRecord,
): AsyncGenerator<AuditRecord[]> {
  const wanted = await Promise.all(filters.map(normalizeFilter));
  for (let last = seen; ; await sleep(POLL_MS)) {
    const records = recordsAfter(dir, last);
    last = records.at(-1) ?? last;
    const found = records.filter((record) => wanted.some((one) => matchesFilter(record, one)));
    if (found.length > 0) yield found;
  }
}
