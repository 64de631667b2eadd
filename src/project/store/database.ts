import { closeSync, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type Sqlite from 'better-sqlite3';
import type { Database, Statement, Transaction } from 'better-sqlite3';
import { errorCode } from '../../shared/errors.ts';
import { statOf } from '../../shared/files.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import { MIGRATIONS } from './migrations.ts';
import { loadSqlite } from './sqlite.ts';
import { ensureStrutDir } from './state-folders.ts';
import { databasePath, isSqliteError, StoreUnavailable, toStoreUnavailable } from './store-errors.ts';

const BUSY_TIMEOUT_MS = 5000;
const PATIENCE_MS = 40_000;
const CHECKPOINT_BYTES = 512 * 1024;

export async function openDatabase(dir: string): Promise<Database> {
  const path = databasePath(dir);
  let db: Database | undefined;
  try {
    const Connection = await loadSqlite();
    ensureStrutDir(dir);
    // Only a missing file: closing any handle on an open database would drop this process's locks on it.
    if (!statOf(path)) closeSync(openSync(path, 'a', 0o600));
    db = new Connection(path, { timeout: BUSY_TIMEOUT_MS });
    db.pragma('synchronous = NORMAL');
    if (versionOf(db) < MIGRATIONS.length) {
      await setUp(db);
    }
    return db;
  } catch (error) {
    db?.close();
    throw toStoreUnavailable(path, error);
  }
}

/**
 * The last connection to close checkpoints the WAL, which would cost every hook call four fsyncs.
 * A read-only one cannot, so while the WAL is small, one of those closes last.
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

/** Tries again while the database is busy: SQLite's own wait is unfair in a crowd, and skipped when switching to WAL. */
async function patiently<T>(attempt: () => T): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return attempt();
    } catch (error) {
      if (!errorCode(error)?.startsWith('SQLITE_BUSY') || Date.now() > deadline) throw error;
      await sleep(Math.random() * 20);
    }
  }
}

type Runner = Transaction<(work: () => unknown) => unknown>;

const runners = new WeakMap<Database, Runner>();

/** Runs `work` in a transaction that shuts out every other writer. Throws `SQLITE_BUSY` if one stays in the way. */
export function writeTransaction<T>(db: Database, work: () => T): T {
  const runner: Runner = runners.get(db) ?? db.transaction((given) => given());
  runners.set(db, runner);
  return runner.immediate(work) as T;
}

/** The same, but it waits its turn in a crowd. */
export const writeTransactionWithRetry = <T>(db: Database, work: () => T): Promise<T> =>
  patiently(() => writeTransaction(db, work)).catch((error) => {
    throw isSqliteError(error) ? toStoreUnavailable(db.name, error) : error;
  });

const statements = new WeakMap<Database, Map<string, Statement>>();

/** A statement that is compiled once for each connection. */
export function cachedStatement(db: Database, sql: string): Statement {
  const known = statements.get(db) ?? new Map<string, Statement>();
  statements.set(db, known);
  return getOrCompute(known, sql, () => db.prepare(sql));
}

async function setUp(db: Database): Promise<void> {
  await patiently(() => db.pragma('journal_mode = WAL'));
  await writeTransactionWithRetry(db, () => migrate(db));
}

function migrate(db: Database): void {
  for (const migration of MIGRATIONS.slice(versionOf(db))) db.exec(migration);
  db.pragma(`user_version = ${MIGRATIONS.length}`);
}
