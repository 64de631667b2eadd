import { appendFileSync, closeSync, fstatSync, openSync, readSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { decode, listDir, statOf } from '../base/files.ts';
import { type AuditRecord, isIntact, type Link, parseRecord } from './record.ts';

export const ROTATE_BYTES = 16 * 1024 * 1024;
const CHUNK_BYTES = 8192;
const NEWLINE = 0x0a;

export const logPath = (dir: string): string => join(dir, 'audit.jsonl');

const rotatedPath = (dir: string, number: number) => join(dir, `audit.${String(number).padStart(6, '0')}.jsonl`);

const rotatedNumbers = (dir: string): number[] =>
  listDir(dir)
    .flatMap(({ name }) => /^audit\.(\d{6})\.jsonl$/.exec(name)?.[1] ?? [])
    .map(Number)
    .sort((a, b) => a - b);

/** The files that have been rotated out, oldest first. */
export const rotatedPaths = (dir: string): string[] => rotatedNumbers(dir).map((number) => rotatedPath(dir, number));

function readAt(fd: number, position: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  readSync(fd, bytes, 0, length, position);
  return bytes;
}

function* linesFromEnd(path: string): Generator<string> {
  if (!statOf(path)?.isFile()) return;
  const fd = openSync(path, 'r');
  try {
    let unread = fstatSync(fd).size;
    let held = Buffer.alloc(0);
    while (unread > 0) {
      const length = Math.min(unread, Math.max(CHUNK_BYTES, held.length));
      unread -= length;
      held = Buffer.concat([readAt(fd, unread, length), held]);
      for (let at = held.lastIndexOf(NEWLINE); at >= 0; at = held.lastIndexOf(NEWLINE)) {
        yield decode(held.subarray(at + 1));
        held = held.subarray(0, at);
      }
    }
    yield decode(held);
  } finally {
    closeSync(fd);
  }
}

function* recordsFromEnd(path: string): Generator<AuditRecord> {
  for (const line of linesFromEnd(path)) {
    const record = line && parseRecord(line);
    if (record && isIntact(record)) yield record;
  }
}

/** Intact records, newest first. It reads no further back than the caller goes. */
export function* newestRecords(dir: string): Generator<AuditRecord> {
  yield* recordsFromEnd(logPath(dir));
  for (const path of rotatedPaths(dir).reverse()) yield* recordsFromEnd(path);
}

/** Whether the log's last line is this record. It tells by the line's last field, with no need to parse or hash it. */
export function endsWith(dir: string, { hash }: Link): boolean {
  const ending = Buffer.from(`,"hash":"${hash}"}\n`);
  const path = logPath(dir);
  const stats = statOf(path);
  if (!stats?.isFile() || stats.size < ending.length) return false;
  const fd = openSync(path, 'r');
  try {
    return readAt(fd, stats.size - ending.length, ending.length).equals(ending);
  } finally {
    closeSync(fd);
  }
}

/** The caller holds the log's lock. */
export function appendRecords(dir: string, records: readonly AuditRecord[]): void {
  if (records.length === 0) return;
  const path = logPath(dir);
  if ((statOf(path)?.size ?? 0) >= ROTATE_BYTES) {
    renameSync(path, rotatedPath(dir, (rotatedNumbers(dir).at(-1) ?? 0) + 1));
  }
  const fd = openSync(path, 'a+', 0o600);
  try {
    const { size } = fstatSync(fd);
    const torn = size > 0 && readAt(fd, size - 1, 1)[0] !== NEWLINE;
    appendFileSync(fd, (torn ? '\n' : '') + records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  } finally {
    closeSync(fd);
  }
}
