import { closeSync, openSync } from 'node:fs';
import type Sqlite from 'better-sqlite3';
import type { Database, Statement, Transaction } from 'better-sqlite3';
import { statOf } from '../../shared/files.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import { retryWhile } from '../../shared/retry.ts';
import { MIGRATIONS } from './migrations.ts';
import { loadSqlite } from './sqlite.ts';
import { ensureStrutDir } from './state-folders.ts';
import { databasePath, isSqliteBusy, isSqliteError, StoreUnavailable, toStoreUnavailable } from './store-errors.ts';

const BUSY_TIMEOUT_MS = 5000;
const RETRY_TIMEOUT_MS = 40_000;
const CHECKPOINT_BYTES = 512 * 1024;

export async function openDatabase(dir: string): Promise<Database> {
  const path = databasePath(dir);
  let db: Database | undefined;
  try {
    const Connection = await loadSqlite();
    ensureStrutDir(dir);
    // Creates the file as private, but only if it is missing: closing any handle on an open database drops this process's locks.
    if (!statOf(path)) closeSync(openSync(path, 'a', 0o600));
    db = new Connection(path, { timeout: BUSY_TIMEOUT_MS });
    db.pragma('synchronous = NORMAL');
    if (versionOf(db) < MIGRATIONS.length) await migrate(db);
    return db;
  } catch (error) {
    db?.close();
    throw toStoreUnavailable(path, error);
  }
}

/**
 * The last connection to close checkpoints the WAL, which would cost every hook call four fsyncs.
 * A read-only connection cannot checkpoint, so while the WAL is small, one is opened just to be the last to close.
 */
export function closeDatabase(db: Database): void {
  let reader: Database | undefined;
  try {
    if ((statOf(`${db.name}-wal`)?.size ?? 0) < CHECKPOINT_BYTES) {
      reader = new (db.constructor as typeof Sqlite)(db.name, { readonly: true, timeout: 0 });
      reader.pragma('user_version');
    }
  } catch {
    // Then the close below checkpoints, which is only slower.
  }
  db.close();
  reader?.close();
}

function versionOf(db: Database): number {
  const version = db.pragma('user_version', { simple: true }) as number;
  if (version <= MIGRATIONS.length) return version;
  throw new StoreUnavailable(
    `${db.name} was written by a newer strut (schema ${version}; this one reads up to ${MIGRATIONS.length}). Upgrade strut.`,
  );
}

/** SQLite's own busy timeout can starve one of many writers, and does not apply when switching to WAL. */
const retryWhileBusy = <T>(attempt: () => T) => retryWhile(isSqliteBusy, RETRY_TIMEOUT_MS, attempt);

type Runner = Transaction<(work: () => unknown) => unknown>;

const runners = new WeakMap<Database, Runner>();

/** Runs `work` in an immediate transaction. Throws `SQLITE_BUSY` if another writer holds the database for too long. */
export function writeTransaction<T>(db: Database, work: () => T): T {
  const runner = getOrCompute(runners, db, (): Runner => db.transaction((given) => given()));
  return runner.immediate(work) as T;
}

/** Like `writeTransaction`, but retries while the database is busy. Throws `StoreUnavailable`. */
export const writeTransactionWithRetry = <T>(db: Database, work: () => T): Promise<T> =>
  retryWhileBusy(() => writeTransaction(db, work)).catch((error) => {
    throw isSqliteError(error) ? toStoreUnavailable(db.name, error) : error;
  });

const statements = new WeakMap<Database, Map<string, Statement>>();

/** A statement that is compiled once for each connection. */
export function cachedStatement(db: Database, sql: string): Statement {
  const bySql = getOrCompute(statements, db, () => new Map<string, Statement>());
  return getOrCompute(bySql, sql, () => db.prepare(sql));
}

async function migrate(db: Database): Promise<void> {
  await retryWhileBusy(() => db.pragma('journal_mode = WAL'));
  await writeTransactionWithRetry(db, () => {
    for (const migration of MIGRATIONS.slice(versionOf(db))) db.exec(migration);
    db.pragma(`user_version = ${MIGRATIONS.length}`);
  });
}
