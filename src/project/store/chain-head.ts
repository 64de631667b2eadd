// audit.head names the log's last record, so that a truncated log is detected even without the database.

import { constants, writeSync } from 'node:fs';
import { join } from 'node:path';
import { ignoreError } from '../../shared/errors.ts';
import { readText, withOpenFile } from '../../shared/files.ts';
import type { ChainLink } from './audit-record.ts';

export const chainHeadPath = (dir: string): string => join(dir, 'audit.head');

export function readChainHead(dir: string): ChainLink | undefined {
  const [, seq, hash] = /^1 (\d{15}) ([\da-f]{64})/.exec(readText(chainHeadPath(dir)) ?? '') ?? [];
  return hash ? { seq: Number(seq), hash } : undefined;
}

/** One fixed-length write in place: a kill cannot leave half of it, and it works on a full disk. */
export function writeChainHead(dir: string, { seq, hash }: ChainLink): void {
  const line = `1 ${String(seq).padStart(15, '0')} ${hash}\n`;
  const flags = constants.O_WRONLY | constants.O_CREAT;
  // The entry is in the log already. If this file lags behind, only a cut of the newest entries could go unseen.
  ignoreError(() => withOpenFile(chainHeadPath(dir), flags, (fd) => writeSync(fd, line, 0)));
}
