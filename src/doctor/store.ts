// The database and the audit log. Looking adds nothing to either.
import { accessSync, chmodSync, constants, renameSync, statfsSync } from 'node:fs';
import { type Env, isAgent } from '../base/caller.ts';
import { codeOf } from '../base/errors.ts';
import { statOf } from '../base/files.ts';
import { run } from '../base/problem.ts';
import { plural, sample } from '../base/text.ts';
import { stopResident } from '../resident/address.ts';
import { logPath } from '../store/log-files.ts';
import { Store } from '../store/store.ts';
import { databasePath, unavailable } from '../store/unavailable.ts';
import { verifyChain } from '../store/verify.ts';
import { fail, ok, problemIn, type Result, warn } from './result.ts';

const LEAST_ROOM_BYTES = 1 << 20;
const PRIVATE = 0o700;
const DATABASE_PARTS = ['-shm', '-wal', ''];

/** The store's own messages end with their fix. */
const storeFailure = (check: string, error: unknown): Result =>
  fail(check, problemIn(error, 'do that, then run `strut doctor` again'));

function accessFailure(path: string, dir: string): Result[] {
  try {
    accessSync(path, constants.R_OK | constants.W_OK);
    return [];
  } catch (error) {
    return codeOf(error) === 'ENOENT' ? [] : [storeFailure('store', unavailable(path, error, dir))];
  }
}

export function checkFolder(dir: string): Result[] {
  const files = [logPath(dir), ...DATABASE_PARTS.map((part) => databasePath(dir) + part)];
  const results = files
    .filter((path) => statOf(path)?.isFile() === false)
    .map((path) => fail('store', { problem: `${path} is not a file.`, next: 'move it away' }));
  // One fix serves them all.
  results.push(...[dir, ...files].flatMap((path) => accessFailure(path, dir)).slice(0, 1));
  const { bavail, bsize } = statfsSync(dir);
  if (bavail * bsize < LEAST_ROOM_BYTES) {
    results.push(fail('store', { problem: `The disk that holds ${dir} is full.`, next: 'free some room' }));
  }
  if (process.platform !== 'win32' && (statOf(dir)?.mode ?? 0) & 0o077) {
    const close = () => {
      chmodSync(dir, PRIVATE);
      return `Made ${dir} private.`;
    };
    results.push(
      warn('store', { problem: `Other users can look into ${dir}.`, next: run('chmod', '700', dir) }, close),
    );
  }
  return results;
}

/** The WAL goes with its database, where SQLite's recovery tools expect it. */
function moveAside(dir: string): string {
  const path = databasePath(dir);
  const aside = `${path}.corrupt-${new Date().toISOString().replace(/\D/g, '')}`;
  stopResident(dir);
  for (const part of DATABASE_PARTS) if (statOf(path + part)) renameSync(path + part, aside + part);
  return `Moved the corrupt database to ${aside}. A new one refills from the audit log. Claims and check results start empty.`;
}

async function corruptionIn(store: Store): Promise<string | undefined> {
  try {
    const verdict = String((await store.db()).pragma('integrity_check(1)', { simple: true }));
    return verdict === 'ok' ? undefined : verdict.split('\n').at(-1);
  } catch (error) {
    const cause = ((error as Error).cause ?? error) as Error;
    if (/^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(cause) ?? '')) return cause.message;
    throw unavailable(databasePath(store.dir), error);
  }
}

async function checkDatabase(store: Store, env: Env): Promise<Result> {
  const path = databasePath(store.dir);
  if (!statOf(path)) return ok('database', 'none yet; the first hook call makes it');
  try {
    const corruption = await corruptionIn(store);
    if (!corruption) return ok('database', `${path} opens and is sound`);
    const problem = `${path} is corrupt (${corruption}).`;
    const next = 'run `strut doctor --fix` in a terminal of your own, which moves it aside';
    // That frees every session's claim, and forgets where the log ended: not an agent's to decide.
    return fail('database', { problem, next }, isAgent(env) ? undefined : () => moveAside(store.dir));
  } catch (error) {
    return storeFailure('database', error);
  }
}

async function checkLog(store: Store): Promise<Result> {
  const { entries, problems } = await verifyChain(store);
  if (!problems.length) return ok('log', `${plural(entries, 'record')}, and the chain holds`);
  // Nothing can mend it, and new records are kept all the same.
  const problem = `The audit log's chain is broken: ${sample(problems, 1)}.`;
  return warn('log', { problem, next: `${run('strut', 'log', '--verify')} to see each place` });
}

/** `canOpen` says that the addon loads in this process. */
export async function checkRecords(dir: string, env: Env, canOpen: boolean): Promise<Result[]> {
  const store = new Store(dir);
  try {
    const skipped: Result = {
      check: 'database',
      status: 'skipped',
      text: 'left untouched, as the addon does not load',
    };
    return [canOpen ? await checkDatabase(store, env) : skipped, await checkLog(store)];
  } finally {
    store.close();
  }
}
