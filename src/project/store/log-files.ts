import { appendFileSync, closeSync, fstatSync, openSync, readSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { ignoreError } from '../../shared/errors.ts';
import { decodeUtf8, listDir, readText, statOf, withOpenFile } from '../../shared/files.ts';
import { splitLines } from '../../shared/text.ts';
import { type AuditRecord, type ChainLink, hasValidHash, parseRecord } from './audit-record.ts';
import { writeChainHead } from './chain-head.ts';

export const ROTATE_BYTES = 16 * 1024 * 1024;
const CHUNK_BYTES = 8192;
const MAX_CHUNK_BYTES = 256 * 1024;
const NEWLINE = 0x0a;

export const auditLogPath = (dir: string): string => join(dir, 'audit.jsonl');

const rotatedPath = (dir: string, number: number) => join(dir, `audit.${String(number).padStart(6, '0')}.jsonl`);

const rotatedNumbers = (dir: string): number[] =>
  listDir(dir)
    .flatMap(({ name }) => /^audit\.(\d{6})\.jsonl$/.exec(name)?.[1] ?? [])
    .map(Number)
    .sort((a, b) => a - b);

/** The files that have been rotated out, oldest first. */
export const rotatedLogPaths = (dir: string): string[] => rotatedNumbers(dir).map((number) => rotatedPath(dir, number));

function readAt(fd: number, position: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  readSync(fd, bytes, 0, length, position);
  return bytes;
}

/** Undefined for a file that is not there, as after a rotation a moment ago. */
const openLog = (path: string): number | undefined =>
  statOf(path)?.isFile() ? ignoreError(() => openSync(path, 'r'), 'ENOENT') : undefined;

/** A file's lines, last first. The chunks grow, as most callers need only the last few lines. */
export function* linesFromEnd(path: string): Generator<string> {
  const fd = openLog(path);
  if (fd === undefined) return;
  try {
    let unread = fstatSync(fd).size;
    let partial = Buffer.alloc(0);
    for (let chunk = CHUNK_BYTES; unread > 0; chunk = Math.max(Math.min(chunk * 2, MAX_CHUNK_BYTES), partial.length)) {
      const length = Math.min(unread, chunk);
      unread -= length;
      partial = Buffer.concat([readAt(fd, unread, length), partial]);
      const at = partial.indexOf(NEWLINE);
      if (at < 0) continue;
      const lines = decodeUtf8(partial.subarray(at + 1)).split('\n');
      yield* lines.reverse();
      partial = partial.subarray(0, at);
    }
    yield decodeUtf8(partial);
  } finally {
    closeSync(fd);
  }
}

function firstIntact(lines: Iterable<string>): AuditRecord | undefined {
  for (const line of lines) {
    const record = line && parseRecord(line);
    if (record && hasValidHash(record)) return record;
  }
  return undefined;
}

export const lastRecord = (path: string): AuditRecord | undefined => firstIntact(linesFromEnd(path));

export const firstRecord = (path: string): AuditRecord | undefined =>
  firstIntact(splitLines(readText(path, MAX_CHUNK_BYTES) ?? ''));

/** Rotated files are listed after reading the current one, so a rotation meanwhile hides nothing. No file is read twice. */
function* newestLines(dir: string): Generator<string> {
  const current = statOf(auditLogPath(dir))?.ino;
  if (current !== undefined) yield* linesFromEnd(auditLogPath(dir));
  for (const path of rotatedLogPaths(dir).reverse()) if (statOf(path)?.ino !== current) yield* linesFromEnd(path);
}

interface Search {
  afterSeq?: number;
  mayMatch?(line: string): boolean;
  matches?(record: AuditRecord): boolean;
}

/** The records with a valid hash, newest first. The log is read lazily, only as far as the caller iterates. */
export function* newestRecords(dir: string, { afterSeq = 0, mayMatch, matches }: Search = {}): Generator<AuditRecord> {
  let skipped = 0;
  for (const line of newestLines(dir)) {
    // Every thousandth non-matching line is parsed anyway, to see whether `afterSeq` has been passed.
    if (!line || (mayMatch?.(line) === false && skipped++ % 1000)) continue;
    const record = parseRecord(line);
    if (record && record.seq <= afterSeq && hasValidHash(record)) return;
    if (record && matches?.(record) !== false && hasValidHash(record)) yield record;
  }
}

/** Whether the log's last line is this record. Only the line's last field is compared, so nothing is parsed or hashed. */
export function logEndsWith(dir: string, { hash }: ChainLink): boolean {
  const ending = Buffer.from(`,"hash":"${hash}"}\n`);
  const fd = openLog(auditLogPath(dir));
  if (fd === undefined) return false;
  try {
    const { size } = fstatSync(fd);
    return size >= ending.length && readAt(fd, size - ending.length, ending.length).equals(ending);
  } finally {
    closeSync(fd);
  }
}

/** The caller holds the log's lock. */
export const rotateLog = (dir: string): void =>
  renameSync(auditLogPath(dir), rotatedPath(dir, (rotatedNumbers(dir).at(-1) ?? 0) + 1));

/** The caller holds the log's lock. */
export function appendRecords(dir: string, records: readonly AuditRecord[]): void {
  const last = records.at(-1);
  if (!last) return;
  const path = auditLogPath(dir);
  if ((statOf(path)?.size ?? 0) >= ROTATE_BYTES) rotateLog(dir);
  withOpenFile(path, 'a+', (fd) => {
    const { size } = fstatSync(fd);
    const torn = size > 0 && readAt(fd, size - 1, 1)[0] !== NEWLINE;
    appendFileSync(fd, (torn ? '\n' : '') + records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  });
  writeChainHead(dir, last);
}
