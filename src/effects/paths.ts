import { basename, dirname, join, resolve } from 'node:path';
import { type Caller, homeDir } from '../shared/caller.ts';
import { resolveRealPath } from '../shared/files.ts';

export const MAX_PATH = 4096;

/** Git Bash spells `C:\shop` as `/c/shop`. */
export const nativePath = (path: string, platform = process.platform): string =>
  platform === 'win32' ? path.replace(/^\/([a-z])(\/|$)/i, (_, drive) => `${drive.toUpperCase()}:/`) : path;

/** A path as a file tool reads it. */
export const resolveToolPath = (path: string, { cwd, env }: Caller): string =>
  resolve(cwd, nativePath(path.replace(/^~(?=$|[\\/])/, () => homeDir(env))));

/** Deleting or moving a link acts on the link, so its last part is not followed. */
export const realLocationNoFollow = (path: string): string => join(resolveRealPath(dirname(path)), basename(path));
