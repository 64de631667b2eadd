// Tells a folder that was moved from a copy of it, and from a new one at its path.
import { type Stats, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ancestors, readText, statOf } from '../shared/files.ts';
import type { FolderIdentity } from './store/location-records.ts';

const MARKER = 'strut-id';
/** A marker is dated this. `mv` keeps the date and `cp -r` does not, so a copy's marker counts for nothing. */
const MARKER_DATE = new Date('2001-01-01T00:00:00Z');
/** Some file systems keep local time. */
const DATE_SLACK_MS = 24 * 3_600_000;

const hasOwnBirth = (stats: Stats | undefined): boolean => stats !== undefined && stats.birthtimeMs !== stats.ctimeMs;

function tokenIn(dir: string): string | undefined {
  const marker = statOf(join(dir, MARKER));
  const isOriginal = marker && Math.abs(marker.mtimeMs - MARKER_DATE.getTime()) < DATE_SLACK_MS;
  return (isOriginal && readText(join(dir, MARKER), 100)?.trim()) || undefined;
}

export function readFolderIdentity(dir: string): FolderIdentity | undefined {
  const stats = statOf(dir);
  if (!stats?.isDirectory()) return undefined;
  // Where the system gives no time of creation, Node gives that of the last change, for every folder alike.
  const isBirthReal = hasOwnBirth(stats) || [...ancestors(dir)].some((above) => hasOwnBirth(statOf(above)));
  const born = (isBirthReal && stats.birthtimeMs) || undefined;
  return { device: stats.dev, inode: stats.ino, born, token: tokenIn(dir) };
}

/** Device numbers may change at a restart, and an inode is used again at once, so this goes by inode and birth. */
export const isSameInode = (a: FolderIdentity, b: FolderIdentity): boolean =>
  a.born !== undefined && a.born === b.born && a.inode === b.inode;

/** Leaves a marker in a git folder. One that is read-only is known by its inode alone. */
export function writeIdentityMarker(gitDir: string, token: string): void {
  try {
    writeFileSync(join(gitDir, MARKER), `${token}\n`);
    utimesSync(join(gitDir, MARKER), MARKER_DATE, MARKER_DATE);
  } catch {
    // Then only a move to another file system loses its state.
  }
}
