import type { CheckKind } from '../../project/policy/checks-schema.ts';
import type { Project } from '../../project/project.ts';
import { branchKey } from '../../project/repo/branch-key.ts';
import { sha256 } from '../../shared/hash.ts';
import type { Proof } from '../proof/proof.ts';
import type { CheckCommand } from './find-commands.ts';
import type { TestReport } from './results/test-result.ts';

/** The result of one command of a check. */
export interface CommandRun extends TestReport {
  command: string;
  folder: string;
  /** `fails-on-base` is a failure that the branch's base has too. It is not a pass, but it blocks nothing. */
  outcome: 'passed' | 'failed' | 'fails-on-base' | 'cannot-run';
  /** Why it did not pass, worded to follow the command in a sentence: "exited with 1". */
  cause?: string;
  exitCode: number | null;
  milliseconds: number;
  /** The end of its output, secrets masked. */
  tail: string;
  /** Hashes of the output lines that report a failure. See `OutputCapture.failureHashes`. */
  failures?: string[];
}

/** `red` means that a new or changed test failed before its code was written. The rest say why a run is not red. */
export type RedVerdict =
  'red' | 'tests-unchanged' | 'as-baseline' | 'no-test-failed' | 'other-tests' | 'load-error' | 'code-exists';

export interface CheckRunRecord {
  /** `baseline` is a run in a copy of the base. It is for comparison, and does not count as a check of that code. */
  verb: CheckKind | 'baseline' | 'proof';
  /** When it ended, in milliseconds since 1970. */
  time: number;
  /** `stale`: the code changed while it ran, so the result does not count. */
  outcome: CommandRun['outcome'] | 'stale';
  codeHash: string;
  commandsHash: string;
  testsHash?: string;
  sourceHash?: string;
  /** From `branchKey`, which distinguishes a branch from a deleted one of the same name. */
  branch?: string;
  redness?: RedVerdict;
  /** The failing tests that fail on the base too. */
  oldFailures?: string[];
  /** Files that changed while it ran. */
  changed?: string[];
  runs: CommandRun[];
  proof?: Proof;
}

const COLUMNS = [
  'verb',
  'outcome',
  'codeHash',
  'commandsHash',
  'testsHash',
  'sourceHash',
  'branch',
  'redness',
] as const;

type Query = Partial<Pick<CheckRunRecord, (typeof COLUMNS)[number]>> & {
  since?: number;
  before?: number;
  /** Only runs for which `isGreen` is true. */
  green?: boolean;
  /** Only runs that were recorded with each test's result, where the runner gave any. */
  withTests?: boolean;
};

const GREEN = ['passed', 'fails-on-base'];

/** Whether a check with this outcome allows work to continue. */
export const isGreen = (outcome: string): boolean => GREEN.includes(outcome);

/** The worst outcome among the commands of one check. */
export const worstOutcome = (runs: CommandRun[]): CommandRun['outcome'] =>
  (['failed', 'cannot-run', 'fails-on-base'] as const).find((bad) => runs.some(({ outcome }) => outcome === bad)) ??
  'passed';

export const hashCommands = (commands: CheckCommand[]): string =>
  sha256(JSON.stringify(commands.map(({ folder, command }) => [folder, command])));

/** The recorded check runs of one repository, shared by all its worktrees. */
export class CheckRunStore {
  readonly #repository: string;

  constructor(private readonly project: Project) {
    this.#repository = project.checkout?.worktree.commonDir ?? project.root;
  }

  /** The newest run that matches. Undefined if there is none, or the database is unavailable. */
  async latest(query: Query): Promise<CheckRunRecord | undefined> {
    const { since = 0, before = Number.MAX_SAFE_INTEGER, green, withTests, ...wanted } = query;
    const db = await this.project.store.existingDb();
    const conditions = [
      ...COLUMNS.filter((name) => name in wanted).map((name) => `AND record ->> '${name}' = :${name}`),
      green ? `AND record ->> 'outcome' IN ('${GREEN.join("', '")}')` : '',
      withTests ? 'AND tests IS NOT NULL' : '',
    ];
    const row = db
      ?.prepare<object, { record: string; tests: Buffer | null }>(
        `SELECT record, tests FROM evidence WHERE repository = :repository AND time >= :since AND time < :before
         ${conditions.join(' ')} ORDER BY id DESC LIMIT 1`,
      )
      .get({ ...wanted, repository: this.#repository, since, before });
    if (!row) return undefined;
    const evidence: CheckRunRecord = JSON.parse(row.record);
    const tests = row.tests ? JSON.parse((await import('node:zlib')).inflateSync(row.tests).toString()) : [];
    return { ...evidence, runs: evidence.runs.map((run, at) => ({ ...run, tests: tests[at] ?? undefined })) };
  }

  /** Test results go in a separate, compressed column, because those of a large suite would slow every query. */
  async add(evidence: CheckRunRecord): Promise<void> {
    const db = await this.project.store.db();
    const record = JSON.stringify({ ...evidence, runs: evidence.runs.map(({ tests, ...run }) => run) });
    const tests = (await import('node:zlib')).deflateSync(JSON.stringify(evidence.runs.map((run) => run.tests)));
    const insert = db.prepare('INSERT INTO evidence (repository, time, record, tests) VALUES (?, ?, ?, ?)');
    insert.run(this.#repository, evidence.time, record, tests);
  }

  /** Writes a run that has just ended to the audit log, and stores it unless it was interrupted. */
  async record(run: Omit<CheckRunRecord, 'time'>, signal?: AbortSignal): Promise<CheckRunRecord> {
    const evidence = { ...run, time: Date.now() };
    const { verb, codeHash, changed, redness, oldFailures, runs } = run;
    if (!signal?.aborted) await this.add(evidence);
    await this.project.audit({
      kind: 'check',
      summary: `${verb} ${signal?.aborted ? 'interrupted' : run.outcome}: ${runs.map(({ command }) => command).join('; ')}`,
      detail: { codeHash, changed, redness, oldFailures, runs: runs.map(({ tail, failures, tests, ...rest }) => rest) },
    });
    return evidence;
  }

  /** Identifies a branch by its oldest reflog entry, which lasts until the branch is deleted. */
  async branchKey(name: string | undefined): Promise<string | undefined> {
    const worktree = this.project.checkout?.worktree;
    return name && worktree ? branchKey(worktree, name) : name || undefined;
  }
}
