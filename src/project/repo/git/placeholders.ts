// While a command runs in the client's sandbox on Linux, each file that it may not create, such as `.bashrc` or
// `.git/config.lock`, has a placeholder: /dev/null inside the sandbox, and an empty read-only file outside.
import { join } from 'node:path';
import { entryExists, statOf } from '../../../shared/files.ts';
import type { StatusEntry } from './git-output.ts';

/** A dotfile, or a file directly in `.claude`. They are where the session started, which may be below the root. */
const PROTECTED_NAME = /(^|\/)(\.[^/]+|\.claude\/[^/]+)$/;

export function isPlaceholder(file: string): boolean {
  const stats = statOf(file);
  return stats !== undefined && (stats.isCharacterDevice() || (stats.size === 0 && (stats.mode & 0o777) === 0o444));
}

/** Whether a path that git has just listed as untracked is a placeholder, or was one until its command ended. */
export const isListedPlaceholder = (root: string, path: string): boolean =>
  PROTECTED_NAME.test(path) &&
  // A name that is not UTF-8 cannot be looked up, which must not count as its having gone.
  /^[ -~]+$/.test(path.slice(path.lastIndexOf('/') + 1)) &&
  entryExists(join(root, path.replace(PROTECTED_NAME, ''))) &&
  (!entryExists(join(root, path)) || isPlaceholder(join(root, path)));

export const withoutPlaceholders = (root: string, entries: StatusEntry[]): StatusEntry[] =>
  entries.filter(({ untracked, path }) => !untracked || !isListedPlaceholder(root, path));
