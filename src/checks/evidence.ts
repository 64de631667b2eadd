import { sha256 } from '../base/hash.ts';
import type { Verb } from '../policy/checks.ts';
import type { Project } from '../project/project.ts';
import type { CheckCommand } from './commands.ts';
import type { TestResult } from './results/test-result.ts';

export interface CommandRun {
  command: string;
  folder: string;
  outcome: 'passed' | 'failed' | 'cannot-run';
  /** Follows the command in a sentence. */
  cause?: string;
  exitCode: number | null;
  milliseconds: number;
  /** The end of its output, secrets masked. */
  tail: string;
  failures?: string[];
  /** Absent where strut knows no runner in the command, so that the exit code alone decides. */
  tests?: TestResult[];
}

/** Why a run of `test` is, or is not, a failure that the tests' change brought. */
export type Redness = 'red' | 'tests-unchanged' | 'as-baseline';

export interface Evidence {
  /** `baseline` is the base's `test`, run in a copy. It is no evidence for the base. */
  verb: Verb | 'baseline';
  /** When it ended, in milliseconds since 1970. */
  time: number;
  /** `stale`: the code changed while it ran, so it counts for nothing. */
  outcome: CommandRun['outcome'] | 'stale';
  codeHash: string;
  commandsHash: string;
  testsHash?: string;
  /** Tells a branch from an earlier one of the same name. */
  branch?: string;
  redness?: Redness;
  /** Files that changed while it ran. */
  changed?: string[];
  runs: CommandRun[];
}

const COLUMNS = ['verb', 'outcome', 'codeHash', 'commandsHash', 'testsHash', 'branch', 'redness'] as const;

type Query = Partial<Pick<Evidence, (typeof COLUMNS)[number]>> & { since?: number; before?: number };

export const commandsHashOf = (commands: CheckCommand[]): string =>
  sha256(JSON.stringify(commands.map(({ folder, command }) => [folder, command])));

/** One repository's recorded runs, which its worktrees share. */
export class Ledger {
  readonly #repository: string;

  constructor(private readonly project: Project) {
    this.#repository = project.checkout?.worktree.commonDir ?? project.root;
  }

  /** The newest run that matches. Without the database there is none. */
  async latest({ since = 0, before = Number.MAX_SAFE_INTEGER, ...wanted }: Query): Promise<Evidence | undefined> {
    const db = await this.project.workspace.store.existingDb();
    const tests = COLUMNS.filter((name) => name in wanted).map((name) => `AND record ->> '${name}' = :${name}`);
    const record = db
      ?.prepare(
        `SELECT record FROM evidence WHERE repository = :repository AND time >= :since AND time < :before
         ${tests.join(' ')} ORDER BY id DESC LIMIT 1`,
      )
      .pluck()
      .get({ ...wanted, repository: this.#repository, since, before });
    return record ? JSON.parse(record as string) : undefined;
  }

  async add(evidence: Evidence): Promise<void> {
    const db = await this.project.workspace.store.db();
    const insert = db.prepare('INSERT INTO evidence (repository, time, record) VALUES (?, ?, ?)');
    insert.run(this.#repository, evidence.time, JSON.stringify(evidence));
  }

  /** The start of a branch's reflog lasts through commits and rebases, and goes when the branch is deleted. */
  async branchKey(name: string | undefined): Promise<string | undefined> {
    if (!name) return undefined;
    const args = ['reflog', 'show', '--date=unix', '--format=%H %gd', `refs/heads/${name}`, '--'];
    const log = await this.project.checkout?.worktree.git.text(args, { tolerate: [128] });
    return log?.split('\n').at(-1) || name;
  }
}
