import { basename, dirname, join, resolve } from 'node:path';
import { type Caller, homeDir } from '../base/caller.ts';
import { realLocation } from '../base/files.ts';

export const MAX_PATH = 4096;

/** Git Bash spells `C:\shop` as `/c/shop`. */
export const nativePath = (path: string, platform = process.platform): string =>
  platform === 'win32' ? path.replace(/^\/([a-z])(\/|$)/i, (_, drive) => `${drive.toUpperCase()}:/`) : path;

/** A path as a file tool reads it. */
export const toolPath = (path: string, { cwd, env }: Caller): string =>
  resolve(cwd, nativePath(path.replace(/^~(?=$|[\\/])/, () => homeDir(env))));

/** Deleting or moving a link acts on the link, so its last part is not followed. */
export const entryLocation = (path: string): string => join(realLocation(dirname(path)), basename(path));
