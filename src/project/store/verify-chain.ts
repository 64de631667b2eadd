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
  /** Each names a place and what is wrong there. None means that the chain holds. */
  problems: string[];
  /** Lines that are no entry, as a crash leaves. One that replaced an entry is a problem too. */
  torn: string[];
  comparedWithDatabase: boolean;
  /** Why it was not, if there is a database. */
  databaseFault?: string;
  /** With neither the database nor audit.head, a cut tail cannot be seen. */
  tailChecked: boolean;
}

/** What is known of the chain from outside the log. It is read first, so that entries written meanwhile do not look cut. */
interface Witnesses {
  head?: ChainLink;
  copy?: { head: ChainLink; recordAt(seq: number): string | undefined };
}

/** It concerns the entries up to `seq`, and so is no fault if those turn out to be pruned. */
interface Fault {
  seq: number;
  describe(pruned: number): string;
}

const nativeHash = (text: string): string => createHash('sha256').update(text).digest('hex');

/** A line as strut wrote it is hashed as it stands, which saves writing the record out again. */
function isAsWritten(line: string, { hash }: AuditRecord): boolean {
  const ending = `,"hash":"${hash}"}`;
  return line.endsWith(ending) && nativeHash(`${line.slice(0, -ending.length)}}`) === hash;
}

const missing = (from: number, to: number): string =>
  from === to ? `entry ${from} is missing` : `entries ${from} to ${to} are missing`;

function faultOf(record: AuditRecord, line: string, last: ChainLink, { head, copy }: Witnesses): Fault | undefined {
  const { seq } = record;
  const fault = (what: string, upTo = Number.POSITIVE_INFINITY) => ({
    seq: upTo,
    describe: () => `entry ${seq} ${what}`,
  });
  if (!isAsWritten(line, record) && !hasValidHash(record)) return fault('was edited');
  if (seq <= last.seq) return fault('is repeated or out of order');
  if (seq > last.seq + 1) {
    return {
      seq: seq - 1,
      describe: (pruned) => `${missing(Math.max(last.seq, pruned) + 1, seq - 1)} before this line`,
    };
  }
  if (record.prev !== last.hash) return fault('does not follow from the entry before it');
  const copied = copy && seq <= copy.head.seq ? copy.recordAt(seq) : line;
  if (copied === undefined) return fault('is missing from the database', seq);
  if (copied !== line && copied !== JSON.stringify(record)) return fault('differs from the database');
  return seq === head?.seq && record.hash !== head.hash
    ? fault(`differs from ${basename(chainHeadPath(''))}`)
    : undefined;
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

function walk(dir: string, witnesses: Witnesses): ChainReport {
  const { head, copy } = witnesses;
  const faults: [place: string, Fault][] = [];
  const torn: string[] = [];
  /** By the entry before it, the `prev` of each entry that follows a gap. */
  const resumptions = new Map<number, [place: string, prev: string]>();
  let [entries, last, pruned] = [0, CHAIN_START, CHAIN_START];
  for (const [path, text] of logTexts(dir)) {
    const file = basename(path);
    for (const [index, line] of splitLines(text).entries()) {
      const record = line.trim() ? parseRecord(line) : null;
      if (record === undefined) torn.push(`${file}:${index + 1}`);
      if (!record) continue;
      entries++;
      const fault = faultOf(record, line, last, witnesses);
      if (fault) faults.push([`${file}:${index + 1}`, fault]);
      if (record.seq > last.seq + 1) resumptions.set(record.seq - 1, [`${file}:${index + 1}`, record.prev]);
      const through = fault?.seq === Number.POSITIVE_INFINITY ? undefined : prunedThrough(record);
      if (through && through.seq > pruned.seq) pruned = through;
      if (record.seq > last.seq) last = record;
    }
  }

  const problems = faults.flatMap(([place, { seq, describe }]) =>
    seq > pruned.seq ? `${place}: ${describe(pruned.seq)}` : [],
  );
  const [place, prev = pruned.hash] = resumptions.get(pruned.seq) ?? [];
  if (prev !== pruned.hash) problems.unshift(`${place}: entry ${pruned.seq + 1} does not follow from what was pruned`);
  const end = Math.max(head?.seq ?? 0, copy?.head.seq ?? 0);
  if (end > last.seq) problems.push(`${basename(auditLogPath(dir))}: ${missing(last.seq + 1, end)} from the end`);
  const [comparedWithDatabase, tailChecked] = [copy !== undefined, Boolean(head ?? copy)];
  return { entries, pruned: pruned.seq, problems, torn, comparedWithDatabase, tailChecked };
}

function copyIn(db: Database): Witnesses['copy'] {
  const select = db.prepare<[number], string>('SELECT record FROM events WHERE seq = ?').pluck();
  return { head: lastEvent(db), recordAt: (seq) => select.get(seq) };
}

/** Checks every entry against its hash, the entry before it, and the database's copy. It repairs nothing. */
export async function verifyChain(store: Store): Promise<ChainReport> {
  const { dir } = store;
  const head = readChainHead(dir);
  const db = await store.existingDb();
  if (!db) return { ...walk(dir, { head }), databaseFault: await store.databaseError() };
  try {
    return walk(dir, { head, copy: copyIn(db) });
  } catch (error) {
    if (isSqliteError(error)) return { ...walk(dir, { head }), databaseFault: explainStoreError(error, dir) };
    throw error;
  }
}
