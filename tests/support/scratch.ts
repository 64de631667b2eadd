import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { inject } from 'vitest';
import { stopResident } from '../../src/hook/resident/address.ts';
import { walkFiles } from '../../src/shared/files.ts';
import { installInto } from './programs.ts';

export { bundle, type Exit, exec, type Launch, runStrut } from './programs.ts';

const made: string[] = [];

/** A new empty folder, removed when the test run ends. */
export function scratchDir(): string {
  const dir = mkdtempSync(join(inject('scratchRoot'), 'dir-'));
  made.push(dir);
  return dir;
}

/** Stops the residents in the folders made since the last call. */
export function stopResidents(): void {
  const addresses = made
    .splice(0)
    .flatMap((dir) => [...walkFiles(dir)])
    .filter((path) => basename(path) === 'resident');
  for (const path of addresses) stopResident(dirname(path));
}

export function put(dir: string, files: Record<string, string>): string {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  return dir;
}

/** A scratch HOME with this checkout's build installed in it. */
export const installedHome = (): Promise<string> => installInto(scratchDir());
