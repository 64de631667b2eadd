// Turns a disk or database error into a message with its cause and its fix.
import { dirname, join } from 'node:path';
import { errorCode, errorMessage, Refused } from '../../shared/errors.ts';
import { isWithin, statOf } from '../../shared/files.ts';
import { detectInstallSource, reinstallAdvice } from '../../shared/install-source.ts';
import { shellQuote } from '../../shared/text.ts';

/** Stored state cannot be used. The message gives the cause and the fix. */
export class StoreUnavailable extends Refused {}

/** Another process holds the lock on a run. The message says which, since when, and what to do. */
export class LockHeld extends Refused {}

export const databasePath = (dir: string): string => join(dir, 'strut.db');

export const isSqliteError = (error: unknown): boolean => Boolean(errorCode(error)?.startsWith('SQLITE_'));

export const isSqliteBusy = (error: unknown): boolean => Boolean(errorCode(error)?.startsWith('SQLITE_BUSY'));

const DISK_FULL = /^(?:ENOSPC|EDQUOT|EFBIG|SQLITE_FULL)$/;

const MOVE_ASIDE =
  'Move the file aside: `strut doctor --fix`, in a terminal of your own. The audit log refills a new one.';

function makeWritable(dir: string): string {
  const places = [dir, databasePath(dir), join(dir, 'audit.jsonl')];
  const hasOtherOwner = places.some((path) => (statOf(path)?.uid ?? process.getuid?.()) !== process.getuid?.());
  const chown = hasOtherOwner ? `sudo chown -R "$(id -u)" ${shellQuote(dir)} && ` : '';
  return `Make it writable: \`${chown}chmod -R u+rwX ${shellQuote(dir)}\`.`;
}

const addonAdvice = (): string =>
  `The SQLite addon may not fit this version of Node: ${detectInstallSource() ? reinstallAdvice() : 'run `strut doctor --fix`'}.`;

const FIXES: [code: RegExp, fix: (dir: string) => string][] = [
  [/^SQLITE_(?:CORRUPT|NOTADB)/, () => MOVE_ASIDE],
  [/^SQLITE_BUSY/, () => 'Close the program that holds it, then try again.'],
  [DISK_FULL, () => 'Free some space on that disk.'],
  [/^(?:EACCES|EPERM|SQLITE_(?:READONLY|CANTOPEN))/, makeWritable],
  [/^(?:SQLITE_|E[A-Z]+$)/, () => 'Check that the disk has room and is mounted for writing.'],
];

/** `dir` is strut's folder, and can be left out if `path` is directly in it. */
export function toStoreUnavailable(path: string, error: unknown, dir = dirname(path)): StoreUnavailable {
  if (error instanceof StoreUnavailable) return error;
  const [, fixIn] = FIXES.find(([code]) => code.test(errorCode(error) ?? '')) ?? [];
  const fix = fixIn?.(dir) ?? addonAdvice();
  const [cause] = errorMessage(error).split('\n');
  return new StoreUnavailable(`strut cannot use ${path} (${cause}). ${fix}`, { cause: error });
}

/** The message of any error, with the fix if it came from strut's folder `dir`. */
export function explainStoreError(error: unknown, dir: string): string {
  if (isSqliteError(error)) return toStoreUnavailable(databasePath(dir), error).message;
  const { path, code = '' } = (error ?? {}) as NodeJS.ErrnoException;
  const isDisk = DISK_FULL.test(code) || ['EACCES', 'EPERM', 'EROFS', 'EIO'].includes(code);
  if (isDisk && path && isWithin(dir, path)) return toStoreUnavailable(dir, error, dir).message;
  // A failed write does not name its file.
  return DISK_FULL.test(code) ? `${errorMessage(error)}. Free some disk space.` : errorMessage(error);
}
