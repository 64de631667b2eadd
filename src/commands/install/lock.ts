import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { lock } from 'proper-lockfile';
import { errorCode, errorMessage, Refused } from '../../shared/errors.ts';
import type { InstallLayout } from './layout.ts';

const RETRIES = { retries: 120, minTimeout: 250, maxTimeout: 250 };

/** Runs one install or uninstall at a time. The lock is outside strut's folder, as `--purge` deletes that. */
export async function withInstallLock<T>({ dir }: InstallLayout, work: () => T | Promise<T>): Promise<T> {
  try {
    mkdirSync(dirname(dir), { recursive: true });
    const release = await lock(dir, { realpath: false, stale: 20_000, retries: RETRIES });
    try {
      return await work();
    } finally {
      await release();
    }
  } catch (error) {
    if (!errorCode(error)) throw error;
    const cause = errorCode(error) === 'ELOCKED' ? 'Another install of strut is running' : errorMessage(error);
    throw new Refused(`${cause}. Next: fix that, then run this command again`);
  }
}
