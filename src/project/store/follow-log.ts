import { setTimeout as sleep } from 'node:timers/promises';
import type { AuditRecord } from './audit-record.ts';
import { type EventFilter, matchesFilter, normalizeFilter } from './event-filter.ts';
import { newestRecords } from './log-files.ts';

const POLL_MS = 200;

/** A log that was removed counts from 1 again, so time decides too. */
function recordsAfter(dir: string, seen?: AuditRecord): AuditRecord[] {
  const records: AuditRecord[] = [];
  for (const record of newestRecords(dir)) {
    if (seen && record.seq <= seen.seq && record.time <= seen.time) break;
    records.push(record);
  }
  return records.reverse();
}

/** Each batch after `seen` that meets any filter, for ever. It goes by place in the chain, whatever the file. */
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
