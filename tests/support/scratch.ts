import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inject } from 'vitest';
import { installInto } from './programs.ts';

export { bundle, type Exit, exec, type Launch, runStrut } from './programs.ts';

/** A new empty folder, removed when the test run ends. */
export const scratchDir = (): string => mkdtempSync(join(inject('scratchRoot'), 'dir-'));

export function put(dir: string, files: Record<string, string>): string {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  return dir;
}

/** A scratch HOME with this checkout's build installed in it. */
export const installedHome = (): Promise<string> => installInto(scratchDir());
