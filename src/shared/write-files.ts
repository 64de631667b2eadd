import { mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import writeAtomically from 'write-file-atomic';

/** Readers see the old file or the new one, never a part. Without a `mode`, the old file's is kept. */
export function writeFileAtomic(path: string, content: string | Buffer, mode?: number): void {
  mkdirSync(dirname(path), { recursive: true });
  writeAtomically.sync(path, content, { mode });
}

export const removeRecursive = (path: string): void => rmSync(path, { recursive: true, force: true, maxRetries: 3 });
