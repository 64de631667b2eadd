import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { lock } from 'proper-lockfile';
import { codeOf, messageOf, Refused } from '../base/errors.ts';
import type { Layout } from './layout.ts';

const LOCK = { realpath: false, stale: 20_000, retries: { retries: 120, minTimeout: 250, maxTimeout: 250 } };

/** Runs one install or uninstall at a time. The lock lies beside strut's folder, which a purge deletes. */
export async function exclusively<T>({ dir }: Layout, work: () => T | Promise<T>): Promise<T> {
  try {
    mkdirSync(dirname(dir), { recursive: true });
    const release = await lock(dir, LOCK);
    try {
      return await work();
    } finally {
      await release();
    }
  } catch (error) {
    if (!codeOf(error)) throw error;
    const cause = codeOf(error) === 'ELOCKED' ? 'Another install of strut is running' : messageOf(error);
    throw new Refused(`${cause}. Next: fix that, then run this command again`);
  }
}
