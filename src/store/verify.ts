import { basename } from 'node:path';
import type { Database } from 'better-sqlite3';
import { readText } from '../base/files.ts';
import { linesOf } from '../base/text.ts';
import { isSqliteError } from './database.ts';
import { lastEvent } from './events.ts';
import { logPath, rotatedPaths } from './log-files.ts';
import { type AuditRecord, CHAIN_START, isIntact, type Link, parseRecord } from './record.ts';
import type { Store } from './store.ts';

export interface ChainReport {
  entries: number;
  /** Each names a place and what is wrong there. None means that the chain holds. */
  problems: string[];
  /** Lines that are no entry, as a crash leaves. One that replaced an entry is a problem too. */
  torn: string[];
  /** Without the database, a cut tail cannot be seen. */
  comparedWithDatabase: boolean;
}

interface Copy {
  head: Link;
  recordAt(seq: number): string | undefined;
}

const missing = (from: number, to: number): string =>
  from === to ? `entry ${from} is missing` : `entries ${from} to ${to} are missing`;

function faultOf(record: AuditRecord, last: Link, copy?: Copy): string | undefined {
  const { seq } = record;
  if (!isIntact(record)) return `entry ${seq} was edited`;
  if (seq <= last.seq) return `entry ${seq} is repeated or out of order`;
  if (seq > last.seq + 1) return `${missing(last.seq + 1, seq - 1)} before this line`;
  if (record.prev !== last.hash) return `entry ${seq} does not follow from the entry before it`;
  if (copy && seq <= copy.head.seq && copy.recordAt(seq) !== JSON.stringify(record)) {
    return `entry ${seq} differs from the database`;
  }
  return undefined;
}

/** Lists the files again after each read, so that a rotation meanwhile hides nothing. */
function* logTexts(dir: string): Generator<[path: string, text: string]> {
  const read = new Set<string>();
  for (;;) {
    const current = readText(logPath(dir)) ?? '';
    const unread = rotatedPaths(dir).filter((path) => !read.has(path));
    if (unread.length === 0) return yield [logPath(dir), current];
    for (const path of unread) {
      read.add(path);
      yield [path, readText(path) ?? ''];
    }
  }
}

function walk(dir: string, copy?: Copy): ChainReport {
  const report: ChainReport = { entries: 0, problems: [], torn: [], comparedWithDatabase: copy !== undefined };
  let last = CHAIN_START;
  for (const [path, text] of logTexts(dir)) {
    for (const [index, line] of linesOf(text).entries()) {
      if (!line.trim()) continue;
      const place = `${basename(path)}:${index + 1}`;
      const record = parseRecord(line);
      if (!record) {
        report.torn.push(place);
        continue;
      }
      report.entries++;
      const fault = faultOf(record, last, copy);
      if (fault) report.problems.push(`${place}: ${fault}`);
      if (record.seq > last.seq) last = record;
    }
  }
  if (copy && copy.head.seq > last.seq) {
    report.problems.push(`${basename(logPath(dir))}: ${missing(last.seq + 1, copy.head.seq)} from the end`);
  }
  return report;
}

/** The head is read before the log, so that entries written meanwhile do not look cut. */
function copyIn(db: Database): Copy {
  const select = db.prepare<[number], string>('SELECT record FROM events WHERE seq = ?').pluck();
  return { head: lastEvent(db), recordAt: (seq) => select.get(seq) };
}

/** Checks every entry against its hash, the entry before it, and the database's copy. It repairs nothing. */
export async function verifyChain(store: Store): Promise<ChainReport> {
  const db = await store.existingDb();
  try {
    return walk(store.dir, db && copyIn(db));
  } catch (error) {
    if (isSqliteError(error)) return walk(store.dir);
    throw error;
  }
}
