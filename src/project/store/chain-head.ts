// Where the chain ends, kept beside the log so that a cut tail shows even without the database.
import { closeSync, constants, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../shared/files.ts';
import type { ChainLink } from './audit-record.ts';

export const chainHeadPath = (dir: string): string => join(dir, 'audit.head');

export function readChainHead(dir: string): ChainLink | undefined {
  const [, seq, hash] = /^1 (\d{15}) ([\da-f]{64})/.exec(readText(chainHeadPath(dir)) ?? '') ?? [];
  return hash ? { seq: Number(seq), hash } : undefined;
}

/** One write of a fixed length, in place: a kill cannot tear it, and it needs no room on the disk. */
export function writeChainHead(dir: string, { seq, hash }: ChainLink): void {
  let fd: number | undefined;
  try {
    fd = openSync(chainHeadPath(dir), constants.O_WRONLY | constants.O_CREAT, 0o600);
    writeSync(fd, `1 ${String(seq).padStart(15, '0')} ${hash}\n`, 0);
  } catch {
    // The entry is in the log. A head that lags, as after a kill, only vouches for less.
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
