import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { type Caller, homeDir } from '../shared/caller.ts';
import { absoluteFrom, resolveRealPath } from '../shared/files.ts';
import { isKnown } from './program-call.ts';

export const MAX_PATH = 4096;
/** A longer working folder comes from repeated `cd` into folders that do not exist, and counts as unknown. */
const MAX_CWD_LENGTH = 1024;

/** Git Bash spells `C:\shop` as `/c/shop`. */
export const nativePath = (path: string, platform = process.platform): string =>
  platform === 'win32' ? path.replace(/^\/([a-z])(\/|$)/i, (_, drive) => `${drive.toUpperCase()}:/`) : path;

/** The absolute path that a file tool, such as Write, would use for this argument. */
export const resolveToolPath = (path: string, { cwd, env }: Caller): string =>
  resolve(cwd, nativePath(path.replace(/^~(?=$|[\\/])/, () => homeDir(env))));

/** The absolute path that a shell word names. Undefined if the word, or the folder it is relative to, is unknown. */
export function resolveWordPath(cwd: string | undefined, word: string): string | undefined {
  if (!word || !isKnown(word) || word.length > MAX_PATH) return undefined;
  const path = nativePath(word);
  if (isAbsolute(path)) return path;
  return cwd && cwd.length <= MAX_CWD_LENGTH ? absoluteFrom(cwd, path) : undefined;
}

/** Deleting or moving a link acts on the link, so its last part is not followed. */
export const realLocationNoFollow = (path: string): string => join(resolveRealPath(dirname(path)), basename(path));
