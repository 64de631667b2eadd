// Checks strut's folder, the database and the audit log, without adding a record to either.
import { accessSync, chmodSync, constants, renameSync, statfsSync } from 'node:fs';
import { stopResident } from '../../hook/resident/address.ts';
import { auditLogPath } from '../../project/store/log-files.ts';
import { Store } from '../../project/store/store.ts';
import { databasePath, toStoreUnavailable } from '../../project/store/store-errors.ts';
import { verifyChain } from '../../project/store/verify-chain.ts';
import { type Env, isAgent } from '../../shared/caller.ts';
import { errorCode } from '../../shared/errors.ts';
import { statOf } from '../../shared/files.ts';
import { run } from '../../shared/problem.ts';
import { plural, sample } from '../../shared/text.ts';
import { type DoctorResult, errorToProblem, fail, ok, skipped, warn } from './result.ts';

const MIN_FREE_BYTES = 1 << 20;
const PRIVATE = 0o700;
const DATABASE_SUFFIXES = ['-shm', '-wal', ''];

/** The store's error messages already end with an instruction, which "do that" refers to. */
const storeFailure = (check: string, error: unknown): DoctorResult =>
  fail(check, errorToProblem(error, 'do that, then run `strut doctor` again'));

function accessFailure(path: string, dir: string): DoctorResult[] {
  try {
    accessSync(path, constants.R_OK | constants.W_OK);
    return [];
  } catch (error) {
    return errorCode(error) === 'ENOENT' ? [] : [storeFailure('store', toStoreUnavailable(path, error, dir))];
  }
}

export function checkStoreFolder(dir: string): DoctorResult[] {
  const files = [auditLogPath(dir), ...DATABASE_SUFFIXES.map((suffix) => databasePath(dir) + suffix)];
  const results = files
    .filter((path) => statOf(path)?.isFile() === false)
    .map((path) => fail('store', { problem: `${path} is not a file.`, next: 'move it away' }));
  // Only the first is reported, as one command fixes the permissions of them all.
  results.push(...[dir, ...files].flatMap((path) => accessFailure(path, dir)).slice(0, 1));
  const { bavail, bsize } = statfsSync(dir);
  if (bavail * bsize < MIN_FREE_BYTES) {
    results.push(fail('store', { problem: `The disk that holds ${dir} is full.`, next: 'free some space' }));
  }
  if (process.platform !== 'win32' && (statOf(dir)?.mode ?? 0) & 0o077) {
    const makePrivate = () => {
      chmodSync(dir, PRIVATE);
      return `Made ${dir} private.`;
    };
    results.push(
      warn('store', { problem: `Other users can look into ${dir}.`, next: run('chmod', '700', dir) }, makePrivate),
    );
  }
  return results;
}

/** The write-ahead log is renamed along with the database, so that SQLite's recovery tools still find it. */
function moveAside(dir: string): string {
  const path = databasePath(dir);
  const aside = `${path}.corrupt-${new Date().toISOString().replace(/\D/g, '')}`;
  stopResident(dir);
  for (const suffix of DATABASE_SUFFIXES) if (statOf(path + suffix)) renameSync(path + suffix, aside + suffix);
  return `Moved the corrupt database to ${aside}. A new one refills from the audit log. Claims and check results start empty.`;
}

async function corruptionIn(store: Store): Promise<string | undefined> {
  try {
    const verdict = String((await store.db()).pragma('integrity_check(1)', { simple: true }));
    return verdict === 'ok' ? undefined : verdict.split('\n').at(-1);
  } catch (error) {
    const cause = ((error as Error).cause ?? error) as Error;
    if (/^SQLITE_(CORRUPT|NOTADB)/.test(errorCode(cause) ?? '')) return cause.message;
    throw toStoreUnavailable(databasePath(store.dir), error);
  }
}

async function checkDatabase(store: Store, env: Env): Promise<DoctorResult> {
  const path = databasePath(store.dir);
  if (!statOf(path)) return ok('database', 'none yet; the first hook call makes it');
  try {
    const corruption = await corruptionIn(store);
    if (!corruption) return ok('database', `${path} opens and is sound`);
    const problem = `${path} is corrupt (${corruption}).`;
    const next = 'run `strut doctor --fix` in a terminal of your own, which moves it aside';
    // An agent may not do this repair: it releases every session's claim, and loses the record of where the log ended.
    return fail('database', { problem, next }, isAgent(env) ? undefined : () => moveAside(store.dir));
  } catch (error) {
    return storeFailure('database', error);
  }
}

async function checkLog(store: Store): Promise<DoctorResult> {
  const { entries, problems } = await verifyChain(store);
  if (!problems.length) return ok('log', `${plural(entries, 'record')}, and the chain holds`);
  // Only a warning: a broken chain cannot be repaired, and new records are still written.
  const problem = `The audit log's chain is broken: ${sample(problems, 1)}.`;
  return warn('log', { problem, next: `${run('strut', 'log', '--verify')} to see each place` });
}

/** The database is opened only if the SQLite addon loads. */
export async function checkDatabaseAndLog(dir: string, env: Env, addonLoads: boolean): Promise<DoctorResult[]> {
  const store = new Store(dir);
  try {
    const notOpened = skipped('database', 'left untouched, as the addon does not load');
    return [addonLoads ? await checkDatabase(store, env) : notOpened, await checkLog(store)];
  } finally {
    store.close();
  }
}
