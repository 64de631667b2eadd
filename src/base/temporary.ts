import { mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A new private folder, by its real path. Removing it is the caller's job. */
export const temporaryFolder = (use: string): string => realpathSync(mkdtempSync(join(tmpdir(), `strut-${use}-`)));

/** Gives `work` a private folder, and removes it afterwards. */
export async function inTemporaryFolder<T>(work: (dir: string) => Promise<T>): Promise<T> {
  const dir = temporaryFolder('work');
  try {
    return await work(dir);
  } finally {
    await rm(dir, { recursive: true, force: true, maxRetries: 3 });
  }
}
