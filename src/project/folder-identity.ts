// Distinguishes a folder that was moved from a copy of it, and from a new folder at its old path.

import { type Stats, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ignoreError } from '../shared/errors.ts';
import { ancestors, readText, statOf } from '../shared/files.ts';
import type { FolderIdentity } from './store/location-records.ts';

const MARKER = 'strut-id';
/** The marker file's modification time. `mv` keeps it and `cp -r` does not, so a copied marker can be ignored. */
const MARKER_DATE = new Date('2001-01-01T00:00:00Z');
/** Some file systems store local time, so the date can be off by a time zone. */
const DATE_TOLERANCE_MS = 24 * 3_600_000;

const hasCreationTime = (stats: Stats | undefined): boolean =>
  stats !== undefined && stats.birthtimeMs !== stats.ctimeMs;

function tokenIn(dir: string): string | undefined {
  const marker = statOf(join(dir, MARKER));
  const isOriginal = marker && Math.abs(marker.mtimeMs - MARKER_DATE.getTime()) < DATE_TOLERANCE_MS;
  return (isOriginal && readText(join(dir, MARKER), 100)?.trim()) || undefined;
}

export function readFolderIdentity(dir: string): FolderIdentity | undefined {
  const stats = statOf(dir);
  if (!stats?.isDirectory()) return undefined;
  // If the file system has no creation times, Node reports the change time instead, for every folder.
  const isCreationTimeKept =
    hasCreationTime(stats) || [...ancestors(dir)].some((above) => hasCreationTime(statOf(above)));
  const born = (isCreationTimeKept && stats.birthtimeMs) || undefined;
  return { device: stats.dev, inode: stats.ino, born, token: tokenIn(dir) };
}

/** Compares inode and creation time: device numbers can change at a restart, and inode numbers are reused at once. */
export const isSameInode = (a: FolderIdentity, b: FolderIdentity): boolean =>
  a.born !== undefined && a.born === b.born && a.inode === b.inode;

/** Writes the marker into a git folder. If that fails, state is lost only on a move to another file system. */
export function writeIdentityMarker(gitDir: string, token: string): void {
  ignoreError(() => {
    writeFileSync(join(gitDir, MARKER), `${token}\n`);
    utimesSync(join(gitDir, MARKER), MARKER_DATE, MARKER_DATE);
  });
}
