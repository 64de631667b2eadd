import type { Database } from 'better-sqlite3';
import { statOf } from '../base/files.ts';
import { type AuditEntry, appendAudit } from './audit.ts';
import { closeDatabase, databasePath, openDatabase, StoreUnavailable } from './database.ts';
import { RunFiles } from './runs.ts';

export { StoreUnavailable };

/** All that strut keeps in its own folder. Nothing is opened or made until it is needed. */
export class Store {
  readonly runs: RunFiles;
  #opening: Promise<Database> | undefined;
  #open: Database | undefined;
  /** The database would not open. This store does not try again. */
  hasFailed = false;

  constructor(readonly dir: string) {
    this.runs = new RunFiles(dir);
  }

  /** Opens the database, making it if need be. Throws `StoreUnavailable`. */
  db(): Promise<Database> {
    this.#opening ??= openDatabase(this.dir).then((db) => (this.#open = db));
    this.#opening.catch(() => {
      this.hasFailed = true;
    });
    return this.#opening;
  }

  /** For readers that can do without: undefined if the database is unavailable or was never made. */
  async existingDb(): Promise<Database | undefined> {
    return statOf(databasePath(this.dir)) && this.#usableDb();
  }

  /** Records the entries together, in order. It works without the database. */
  async audit(...entries: AuditEntry[]): Promise<void> {
    await appendAudit(this.dir, await this.#usableDb(), entries);
  }

  close(): void {
    if (this.#open) closeDatabase(this.#open);
    this.#open = this.#opening = undefined;
  }

  #usableDb(): Promise<Database | undefined> {
    return this.db().catch(() => undefined);
  }
}
