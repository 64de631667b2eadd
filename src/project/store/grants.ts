// `strut off`, waivers, trust and policy acceptances. Each is a small file, so there is no lock, and a hook needs no SQLite.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorMessage } from '../../shared/errors.ts';
import { listDir } from '../../shared/files.ts';
import { shortHash } from '../../shared/hash.ts';
import { ensureStrutDir, formatStateFile, projectStateFolder, readStateFile } from './state-folders.ts';
import { StoreUnavailable, toStoreUnavailable } from './store-errors.ts';

const LAST_RESORT = `Until then, \`claude --settings '{"disableAllHooks":true}'\` starts a session with no hooks.`;

/** Suspends one gate, either until a time or on one branch. */
export interface Waiver {
  gate: string;
  reason: string;
  until?: string;
  branch?: string;
}

/** A person's acceptance of one value of one setting that loosens the policy. */
export interface PolicyAcceptance {
  path: string[];
  digest: string;
  by: 'prompt' | 'trust';
}

/** A person's consent that a branch breaks a test of its base. */
export interface AcceptedTest {
  /** From `branchKey`. */
  branch: string;
  test: string;
  /** The commit whose trailer carries it to CI. */
  commit?: string;
}

/** A person's consent that a branch needs no spec and no new test. */
export interface NoTestGrant {
  name: string;
  /** From `branchKey`. */
  branch: string;
  reason: string;
  /** The commit whose trailer carries it to CI. */
  commit: string;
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

  /** On a full disk this falls back on an empty file, which is enough. */
  async turnOff(): Promise<void> {
    await this.#write('off', {}).catch((error) => {
      try {
        writeFileSync(join(this.#dir, 'off'), '');
      } catch {
        throw new StoreUnavailable(`${errorMessage(error)} ${LAST_RESORT}`);
      }
    });
  }

  /** The waivers that have not expired. */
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

  acceptedTests(): AcceptedTest[] {
    return this.#files('test').flatMap((name) => this.#read<AcceptedTest>(name) ?? []);
  }

  acceptTest(accepted: AcceptedTest): Promise<void> {
    return this.#write(`test-${shortHash(`${accepted.branch} ${accepted.test}`)}.json`, accepted);
  }

  noTests(): NoTestGrant[] {
    return this.#files('untested').flatMap((name) => this.#read<NoTestGrant>(name) ?? []);
  }

  grantNoTest(grant: NoTestGrant): Promise<void> {
    return this.#write(`untested-${shortHash(`${grant.name} ${grant.reason}`)}.json`, grant);
  }

  #files(kind: 'waiver' | 'accepted' | 'test' | 'untested'): string[] {
    return listDir(this.#dir).flatMap(({ name }) => (/^(\w+)-\w+\.json$/.exec(name)?.[1] === kind ? name : []));
  }

  /** A file that is damaged, or from a newer strut, grants nothing. */
  #read<Grant>(name: string): Grant | undefined {
    return readStateFile(join(this.#dir, name), 'grant');
  }

  async #write(name: string, grant: object): Promise<void> {
    const path = join(this.#dir, name);
    const { default: writeAtomically } = await import('write-file-atomic');
    const text = formatStateFile({ scope: this.scope, since: new Date().toISOString(), grant }, 2);
    try {
      ensureStrutDir(this.strutDir);
      mkdirSync(this.#dir, { recursive: true });
      await writeAtomically(path, text);
    } catch (error) {
      throw toStoreUnavailable(this.#dir, error, this.strutDir);
    }
  }
}
