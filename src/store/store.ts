import type { Database } from 'better-sqlite3';
import { codeOf } from '../base/errors.ts';
import { statOf } from '../base/files.ts';
import { type AuditEntry, appendAudit } from './audit.ts';
import { closeDatabase, openDatabase } from './database.ts';
import { Places } from './places.ts';
import { RunFiles } from './runs.ts';
import { causeOf, databasePath } from './unavailable.ts';

/** All that strut keeps in its own folder. Nothing is opened or made until it is needed. */
export class Store {
  readonly runs: RunFiles;
  readonly places: Places;
  #opening: Promise<Database> | undefined;
  #open: Database | undefined;
  #failure: unknown;

  constructor(readonly dir: string) {
    this.runs = new RunFiles(dir);
    this.places = new Places(dir);
  }

  /** The database would not open, or take an entry. Only a new store sees a repair: a connection stays read-only. */
  get hasFailed(): boolean {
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
  async fault(): Promise<string | undefined> {
    await this.existingDb();
    return statOf(databasePath(this.dir)) && this.hasFailed ? causeOf(this.#failure, this.dir) : undefined;
  }

  /** Records the entries together, in order. It works without the database. */
  async audit(...entries: AuditEntry[]): Promise<void> {
    const failure = await appendAudit(this.dir, await this.#usableDb(), entries);
    if (!codeOf(failure)?.startsWith('SQLITE_BUSY')) this.#failure ??= failure;
  }

  /** Copies into the database what a killed writer left it short of, as the next entry would. */
  async catchUp(): Promise<void> {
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
