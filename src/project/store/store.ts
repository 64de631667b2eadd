import type { Database } from 'better-sqlite3';
import { errorCode } from '../../shared/errors.ts';
import { statOf } from '../../shared/files.ts';
import { type AuditEntry, appendAudit } from './audit.ts';
import { closeDatabase, openDatabase } from './database.ts';
import { LocationRecords } from './location-records.ts';
import { RunFiles } from './run-files.ts';
import { databasePath, explainStoreError } from './store-errors.ts';

/** All that strut keeps in its own folder. Nothing is opened or made until it is needed. */
export class Store {
  readonly runs: RunFiles;
  readonly locations: LocationRecords;
  #opening: Promise<Database> | undefined;
  #open: Database | undefined;
  #failure: unknown;

  constructor(readonly dir: string) {
    this.runs = new RunFiles(dir);
    this.locations = new LocationRecords(dir);
  }

  /** The database would not open, or take an entry. Only a new store sees a repair: a connection stays read-only. */
  get databaseFailed(): boolean {
    return this.#failure !== undefined;
  }

  /** Opens the database, making it if need be. Throws `StoreUnavailable`. */
  db(): Promise<Database> {
    this.#opening ??= openDatabase(this.dir).then((db) => (this.#open = db));
    this.#opening.catch((error) => {
      this.#failure = error;
    });
    return this.#opening;
  }

  /** For readers that can do without: undefined if the database is unavailable or was never made. */
  async existingDb(): Promise<Database | undefined> {
    return statOf(databasePath(this.dir)) && this.#usableDb();
  }

  /** What is known to be wrong with the database, if there is one, and the fix. */
  async databaseError(): Promise<string | undefined> {
    await this.existingDb();
    return statOf(databasePath(this.dir)) && this.databaseFailed
      ? explainStoreError(this.#failure, this.dir)
      : undefined;
  }

  /** Records the entries together, in order. It works without the database. */
  async audit(...entries: AuditEntry[]): Promise<void> {
    const failure = await appendAudit(this.dir, await this.#usableDb(), entries);
    if (!errorCode(failure)?.startsWith('SQLITE_BUSY')) this.#failure ??= failure;
  }

  /** Copies into the database what a killed writer left it short of, as the next entry would. */
  async syncDatabase(): Promise<void> {
    if (await this.existingDb()) await this.audit();
  }

  close(): void {
    if (this.#open) closeDatabase(this.#open);
    this.#open = this.#opening = this.#failure = undefined;
  }

  #usableDb(): Promise<Database | undefined> {
    return this.db().catch(() => undefined);
  }
}
