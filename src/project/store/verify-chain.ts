import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import type { Database } from 'better-sqlite3';
import { readText } from '../../shared/files.ts';
import { splitLines } from '../../shared/text.ts';
import { type AuditRecord, CHAIN_START, type ChainLink, hasValidHash, parseRecord } from './audit-record.ts';
import { chainHeadPath, readChainHead } from './chain-head.ts';
import { lastEvent } from './events-table.ts';
import { auditLogPath, rotatedLogPaths } from './log-files.ts';
import { prunedThrough } from './pruning.ts';
import type { Store } from './store.ts';
import { explainStoreError, isSqliteError } from './store-errors.ts';

export interface ChainReport {
  entries: number;
  /** How many entries retention has dropped from the start. */
  pruned: number;
  /** Each names a line and what is wrong there. Empty if the chain is intact. */
  problems: string[];
  /** Lines that are not records, as a crash leaves. If one replaced a record, that is also in `problems`. */
  torn: string[];
  comparedWithDatabase: boolean;
  /** Why the database could not be compared, if there is one. */
  databaseFault?: string;
  /** False if there is neither a database nor audit.head, so that a truncated log would go unnoticed. */
  tailChecked: boolean;
}

/** audit.head and the database's copy. They are read before the log, so that entries written meanwhile do not look missing. */
interface CrossChecks {
  head?: ChainLink;
  copy?: { head: ChainLink; recordAt(seq: number): string | undefined };
}

/** A fault in the entries up to `seq`. It is not reported if those turn out to have been pruned. */
interface ChainFault {
  seq: number;
  describe(pruned: number): string;
}

const nativeHash = (text: string): string => createHash('sha256').update(text).digest('hex');

/** A fast path: a line exactly as strut wrote it can be hashed without serialising its record again. */
function isAsWritten(line: string, { hash }: AuditRecord): boolean {
  const ending = `,"hash":"${hash}"}`;
  return line.endsWith(ending) && nativeHash(`${line.slice(0, -ending.length)}}`) === hash;
}

const missing = (from: number, to: number): string =>
  from === to ? `entry ${from} is missing` : `entries ${from} to ${to} are missing`;

function faultOf(record: AuditRecord, line: string, last: ChainLink, checks: CrossChecks): ChainFault | undefined {
  const { head, copy } = checks;
  const { seq } = record;
  const fault = (what: string, upTo = Infinity) => ({ seq: upTo, describe: () => `entry ${seq} ${what}` });
  if (!isAsWritten(line, record) && !hasValidHash(record)) return fault('was edited');
  if (seq <= last.seq) return fault('is repeated or out of order');
  if (seq > last.seq + 1) {
    const describe = (pruned: number) => `${missing(Math.max(last.seq, pruned) + 1, seq - 1)} before this line`;
    return { seq: seq - 1, describe };
  }
  if (record.prev !== last.hash) return fault('does not follow from the entry before it');
  const copied = copy && seq <= copy.head.seq ? copy.recordAt(seq) : line;
  if (copied === undefined) return fault('is missing from the database', seq);
  if (copied !== line && copied !== JSON.stringify(record)) return fault('differs from the database');
  const differsFromHead = seq === head?.seq && record.hash !== head.hash;
  return differsFromHead ? fault(`differs from ${basename(chainHeadPath(''))}`) : undefined;
}

/** Lists the files again after each read, so that a rotation meanwhile hides nothing. */
function* logTexts(dir: string): Generator<[path: string, text: string]> {
  const read = new Set<string>();
  for (;;) {
    const current = readText(auditLogPath(dir)) ?? '';
    const unread = rotatedLogPaths(dir).filter((path) => !read.has(path));
    if (unread.length === 0) return yield [auditLogPath(dir), current];
    for (const path of unread) {
      read.add(path);
      yield [path, readText(path) ?? ''];
    }
  }
}

function verifyLog(dir: string, crossChecks: CrossChecks): ChainReport {
  const { head, copy } = crossChecks;
  const faults: [place: string, ChainFault][] = [];
  const torn: string[] = [];
  /** For each gap, by its last missing `seq`: the line after it, and the `prev` hash of that line's record. */
  const afterGaps = new Map<number, [place: string, prev: string]>();
  let [entries, last, pruned] = [0, CHAIN_START, CHAIN_START];
  for (const [path, text] of logTexts(dir)) {
    const file = basename(path);
    for (const [index, line] of splitLines(text).entries()) {
      const record = line.trim() ? parseRecord(line) : null;
      if (record === undefined) torn.push(`${file}:${index + 1}`);
      if (!record) continue;
      entries++;
      const fault = faultOf(record, line, last, crossChecks);
      if (fault) faults.push([`${file}:${index + 1}`, fault]);
      if (record.seq > last.seq + 1) afterGaps.set(record.seq - 1, [`${file}:${index + 1}`, record.prev]);
      const through = fault?.seq === Infinity ? undefined : prunedThrough(record);
      if (through && through.seq > pruned.seq) pruned = through;
      if (record.seq > last.seq) last = record;
    }
  }

  const problems = faults.flatMap(([place, { seq, describe }]) =>
    seq > pruned.seq ? `${place}: ${describe(pruned.seq)}` : [],
  );
  const [place, prev = pruned.hash] = afterGaps.get(pruned.seq) ?? [];
  if (prev !== pruned.hash) problems.unshift(`${place}: entry ${pruned.seq + 1} does not follow from what was pruned`);
  const end = Math.max(head?.seq ?? 0, copy?.head.seq ?? 0);
  if (end > last.seq) problems.push(`${basename(auditLogPath(dir))}: ${missing(last.seq + 1, end)} from the end`);
  const [comparedWithDatabase, tailChecked] = [copy !== undefined, Boolean(head ?? copy)];
  return { entries, pruned: pruned.seq, problems, torn, comparedWithDatabase, tailChecked };
}

function databaseCopy(db: Database): CrossChecks['copy'] {
  const select = db.prepare<[number], string>('SELECT record FROM events WHERE seq = ?').pluck();
  return { head: lastEvent(db), recordAt: (seq) => select.get(seq) };
}

/** Checks every entry against its hash, the entry before it, and the database's copy. It repairs nothing. */
export async function verifyChain(store: Store): Promise<ChainReport> {
  const { dir } = store;
  const head = readChainHead(dir);
  const db = await store.existingDb();
  if (!db) return { ...verifyLog(dir, { head }), databaseFault: await store.databaseError() };
  try {
    return verifyLog(dir, { head, copy: databaseCopy(db) });
  } catch (error) {
    if (isSqliteError(error)) return { ...verifyLog(dir, { head }), databaseFault: explainStoreError(error, dir) };
    throw error;
  }
}
