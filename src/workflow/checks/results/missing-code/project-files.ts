import { dirname, join } from 'node:path';
import { ancestors, isWithin, listDir, readText } from '../../../../shared/files.ts';

/** From the file's own folder up to the root. */
export const foldersAbove = (file: string, root: string): string[] =>
  [...ancestors(dirname(file))].filter((dir) => isWithin(root, dir));

/** The joined text of all files in these folders whose names match. */
export const readMatchingFiles = (folders: string[], names: RegExp): string =>
  folders
    .flatMap((dir) => listDir(dir).flatMap(({ name }) => (names.test(name) ? (readText(join(dir, name)) ?? []) : [])))
    .join('\n');
