import { accessSync, chmodSync, constants, mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isFolder, listDir, statOf } from './files.ts';

export function isWritableFolder(dir: string): boolean {
  try {
    accessSync(dir, constants.W_OK | constants.X_OK);
    return statOf(dir)?.isDirectory() ?? false;
  } catch {
    return false;
  }
}

function makeWritable(dir: string): void {
  chmodSync(dir, 0o700);
  for (const entry of listDir(dir)) if (entry.isDirectory()) makeWritable(join(dir, entry.name));
}

/** Removes a folder, even if a tool has left read-only folders in it, as Go does. */
export async function removeFolder(dir: string): Promise<void> {
  const remove = () => rm(dir, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(() => {
    if (isFolder(dir)) makeWritable(dir);
    return remove();
  });
}

/** A new private folder, by its real path. Removing it is the caller's job. */
export const createTempFolder = (use: string, parent = tmpdir()): string =>
  realpathSync(mkdtempSync(join(parent, `strut-${use}-`)));

/** Gives `work` a private folder, and removes it afterwards. */
export async function withTempFolder<T>(work: (dir: string) => Promise<T>, parent?: string): Promise<T> {
  const dir = createTempFolder('work', parent);
  try {
    return await work(dir);
  } finally {
    await removeFolder(dir);
  }
}
