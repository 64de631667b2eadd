import type { Database } from 'better-sqlite3';
import { statOf } from '../../shared/files.ts';
import { appendAudit } from './audit.ts';
import type { AuditEntry } from './audit-record.ts';
import { closeDatabase, openDatabase } from './database.ts';
import { LocationRecords } from './location-records.ts';
import { RunFiles } from './run-files.ts';
import { databasePath, explainStoreError, isSqliteBusy } from './store-errors.ts';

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

  /** Whether the database failed to open or to take an entry. Close the store to retry: a read-only connection stays so. */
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

  /** For readers that can do without the database: undefined if it is unavailable or was never created. */
  async existingDb(): Promise<Database | undefined> {
    return statOf(databasePath(this.dir)) && this.#usableDb();
  }

  /** What is known to be wrong with the database, if there is one, and the fix. */
  async databaseError(): Promise<string | undefined> {
    await this.existingDb();
    if (!statOf(databasePath(this.dir)) || !this.databaseFailed) return undefined;
    return explainStoreError(this.#failure, this.dir);
  }

  /** Records the entries together, in order. It works without the database. */
  async audit(...entries: AuditEntry[]): Promise<void> {
    const failure = await appendAudit(this.dir, await this.#usableDb(), entries);
    if (!isSqliteBusy(failure)) this.#failure ??= failure;
  }

  /** Copies into the database any records that it missed because a writer was killed. */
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
