import type { Database } from 'better-sqlite3';
import { isSqliteError } from './database.ts';
import { lastEvent } from './events.ts';
import { newestRecords } from './log-files.ts';
import type { AuditRecord } from './record.ts';
import { scrubText } from './scrub.ts';
import type { Store } from './store.ts';

interface Query {
  limit: number;
  /** Absent for every project. */
  project?: string;
}

/** Newest first. */
function fromLog(dir: string, { limit, project }: Query, afterSeq = 0): AuditRecord[] {
  const records: AuditRecord[] = [];
  for (const record of newestRecords(dir)) {
    if (records.length === limit || record.seq <= afterSeq) break;
    if (project === undefined || record.project === project) records.push(record);
  }
  return records;
}

/** The index finds a quiet project's entries among millions. The log adds those that the database has yet to copy. */
function fromBoth(db: Database, dir: string, query: Query): AuditRecord[] {
  const { seq } = lastEvent(db);
  const newer = fromLog(dir, query, seq);
  const where = query.project === undefined ? '' : 'AND project = @project';
  const older = db
    .prepare<object, string>(`SELECT record FROM events WHERE seq <= @seq ${where} ORDER BY seq DESC LIMIT @limit`)
    .pluck()
    .all({ seq, project: query.project, limit: query.limit - newer.length });
  return [...newer, ...older.map((text) => JSON.parse(text))];
}

/** The latest entries, oldest first. */
export async function recentRecords(store: Store, { limit, project }: Query): Promise<AuditRecord[]> {
  const query = { limit, project: project && (await scrubText(project)) };
  const db = await store.existingDb();
  try {
    if (db) return fromBoth(db, store.dir, query).reverse();
  } catch (error) {
    if (!isSqliteError(error)) throw error;
  }
  return fromLog(store.dir, query).reverse();
}
