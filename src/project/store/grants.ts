// What a person has granted, a small file for each grant: no lock is needed, and a hook needs no SQLite.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorMessage } from '../../shared/errors.ts';
import { listDir } from '../../shared/files.ts';
import { shortHash } from '../../shared/hash.ts';
import { tryReadJson } from '../../shared/json.ts';
import { ensureStrutDir, projectStateFolder } from './state-folders.ts';
import { StoreUnavailable, toStoreUnavailable } from './store-errors.ts';

const FORMAT = 1;
const LAST_RESORT = `Until then, \`claude --settings '{"disableAllHooks":true}'\` starts a session with no hooks.`;

/** It lasts either until a time or for one branch. */
export interface Waiver {
  gate: string;
  reason: string;
  until?: string;
  branch?: string;
}

/** One setting that loosens the policy, at one value. */
export interface PolicyAcceptance {
  path: string[];
  digest: string;
  by: 'prompt' | 'trust';
}

/** The grants for one repository or plain folder, or for every project where `scope` is left out. */
export class Grants {
  readonly #dir: string;

  constructor(
    private readonly strutDir: string,
    readonly scope?: string,
  ) {
    this.#dir = scope ? projectStateFolder(strutDir, 'grants', scope) : strutDir;
  }

  /** The file need only exist, so that a person can make it by hand. */
  get isOff(): boolean {
    return existsSync(join(this.#dir, 'off'));
  }

  /** An empty file does, where the disk has no room for more. */
  async turnOff(): Promise<void> {
    await this.#write('off', {}).catch((error) => {
      try {
        writeFileSync(join(this.#dir, 'off'), '');
      } catch {
        throw new StoreUnavailable(`${errorMessage(error)} ${LAST_RESORT}`);
      }
    });
  }

  /** Those that have not run out. */
  waivers(): Waiver[] {
    return this.#files('waiver')
      .flatMap((name) => this.#read<Waiver>(name) ?? [])
      .filter(({ until, branch }) => (until ? Date.parse(until) > Date.now() : branch));
  }

  waive(waiver: Waiver): Promise<void> {
    return this.#write(`waiver-${shortHash(`${waiver.gate} ${waiver.branch ?? ''}`)}.json`, waiver);
  }

  /** Ends `off` and every waiver. */
  turnOn(): void {
    for (const name of ['off', ...this.#files('waiver')]) rmSync(join(this.#dir, name), { force: true });
  }

  trusts(digest: string): boolean {
    return this.#read(`trust-${digest}.json`) !== undefined;
  }

  trust(digest: string): Promise<void> {
    return this.#write(`trust-${digest}.json`, {});
  }

  acceptances(): PolicyAcceptance[] {
    return this.#files('accepted').flatMap((name) => this.#read<PolicyAcceptance>(name) ?? []);
  }

  /** The values are not stored, as a command may hold a secret. */
  async accept(settings: Omit<PolicyAcceptance, 'by'>[], by: PolicyAcceptance['by']): Promise<void> {
    for (const { path, digest } of settings) await this.#write(`accepted-${digest}.json`, { path, digest, by });
  }

  removeAcceptance({ digest }: PolicyAcceptance): void {
    rmSync(join(this.#dir, `accepted-${digest}.json`), { force: true });
  }

  #files(kind: 'waiver' | 'accepted'): string[] {
    return listDir(this.#dir).flatMap(({ name }) => (/^(\w+)-\w+\.json$/.exec(name)?.[1] === kind ? name : []));
  }

  /** A file that is damaged, or from a newer strut, grants nothing. */
  #read<Grant>(name: string): Grant | undefined {
    const stored = tryReadJson(join(this.#dir, name));
    return stored?.format === FORMAT ? (stored.grant ?? undefined) : undefined;
  }

  async #write(name: string, grant: object): Promise<void> {
    const path = join(this.#dir, name);
    const { default: writeAtomically } = await import('write-file-atomic');
    const stored = { format: FORMAT, scope: this.scope, since: new Date().toISOString(), grant };
    try {
      ensureStrutDir(this.strutDir);
      mkdirSync(this.#dir, { recursive: true });
      await writeAtomically(path, `${JSON.stringify(stored, null, 2)}\n`);
    } catch (error) {
      throw toStoreUnavailable(this.#dir, error, this.strutDir);
    }
  }
}
