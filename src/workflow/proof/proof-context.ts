// What the later runs of a proof share: the diff, the copy, and results that more than one of them needs.
import type { Project } from '../../project/project.ts';
import { fileStem } from '../../project/repo/test-path.ts';
import { caseReportedAs, type TestCase } from '../../project/repo/tests/test-cases.ts';
import { sha256 } from '../../shared/hash.ts';
import { CheckRunStore, hashCommands, worstOutcome } from '../checks/check-run-store.ts';
import type { CheckCommand } from '../checks/find-commands.ts';
import type { BranchDiff, ChangedFile, Side } from './branch-diff.ts';
import type { Mix, MixedCopy } from './mixed-copy.ts';
import { filesOf, type Test, TestRun } from './test-run.ts';

export const NEW_TESTS_ON_BASE: Mix = { code: 'base', tests: 'branch' };
export const OLD_TESTS_ON_BRANCH: Mix = { code: 'branch', tests: 'base' };

/**
 * The base's code, or an emptied function, may make a test wait for ever. That counts as failing once the run has taken
 * several times as long as any before it.
 */
const TIME_LIMIT = { minSeconds: 10, factor: 5 };

export class ProofContext {
  #longestMs = 0;
  readonly #runsOnBaseCode: { files?: string[]; run: TestRun }[] = [];

  constructor(
    readonly project: Project,
    readonly diff: BranchDiff,
    readonly copy: MixedCopy,
    /** The branch's tests on its own code. */
    readonly branchRun: TestRun,
    readonly commands: Record<Side, CheckCommand[]>,
    /** The tests found flaky so far, which count neither for nor against the branch. */
    readonly flaky: Set<string>,
    readonly onProgress: (text: string) => void,
  ) {}

  async run(mix: Mix, files?: readonly string[]): Promise<TestRun> {
    const mayHang = mix.code === mix.tests ? mix.replaced !== undefined : mix.code === 'base';
    const usualSeconds = Math.max(this.#longestMs, this.branchRun.milliseconds) / 1000;
    const seconds = Math.ceil(Math.max(TIME_LIMIT.minSeconds, TIME_LIMIT.factor * usualSeconds));
    const run = await this.copy.run(mix, this.commands[mix.tests], files, mayHang ? seconds : undefined);
    if (!run.unfinished) this.#longestMs = Math.max(this.#longestMs, run.milliseconds);
    // node:test reports a test under the helper that declares it, and choosing that file runs nothing.
    const isMissing = (file: string) => !run.all.some((test) => test.file === file);
    return mix.tests === 'branch' && !run.hasFailure && files?.some(isMissing) ? this.run(mix) : run;
  }

  /** The branch's version of these tests on the base's code. An earlier run that included them is reused. */
  async runOnBaseCode(tests: readonly Test[]): Promise<TestRun> {
    const files = filesOf(tests);
    const earlier = this.#runsOnBaseCode.find((it) => !it.files || files?.every((file) => it.files?.includes(file)));
    if (earlier) return earlier.run;
    const run = await this.run(NEW_TESTS_ON_BASE, files);
    this.#runsOnBaseCode.push({ files, run });
    return run;
  }

  /** The base's own results for these files, or for all. They are recorded, as every branch from that base needs the same. */
  async runBase(files?: readonly string[]): Promise<TestRun> {
    const store = new CheckRunStore(this.project);
    const key = { verb: 'baseline', codeHash: this.diff.versions.base.version.hash() } as const;
    const asIs = hashCommands(this.commands.base);
    const focusedOn = (paths?: readonly string[]) => sha256(JSON.stringify([asIs, paths?.toSorted()]));
    for (const commandsHash of [asIs, focusedOn(), focusedOn(files)]) {
      const recorded = await store.latest({ ...key, commandsHash, withTests: true });
      // A failure may have come from a dependency that was missing then, and would hide a test from the proof.
      if (recorded?.outcome === 'passed') return new TestRun(recorded.runs);
    }
    const run = await this.run({ code: 'base', tests: 'base' }, files);
    const runs = [...run.runs];
    await store.add({ ...key, commandsHash: focusedOn(files), outcome: worstOutcome(runs), runs, time: Date.now() });
    return run;
  }

  /** The changed file that a result comes from. A runner may report a compiled file, which has the same stem. */
  changedFileOf({ file }: Test): ChangedFile | undefined {
    const { testFiles, versions } = this.diff;
    if (!file) return undefined;
    const isCompiled = !versions.branch.version.files.has(file) && !versions.base.version.files.has(file);
    return testFiles.find(({ path }) => (isCompiled ? fileStem(path) === fileStem(file) : path === file));
  }

  /** The source of a test on one side, if it can be found. */
  async caseOf(side: Side, test: Test): Promise<TestCase | undefined> {
    const path = this.changedFileOf(test)?.path ?? test.file;
    return path ? caseReportedAs(await this.diff.casesIn(side, path), test.name) : undefined;
  }

  /** The changed helpers, fixtures and snapshots: test files that hold no test themselves. */
  async supportFiles(): Promise<ChangedFile[]> {
    const reported = new Set(this.branchRun.all.map((test) => this.changedFileOf(test)));
    const support: ChangedFile[] = [];
    for (const file of this.diff.testFiles.filter((it) => !reported.has(it))) {
      const cases = [
        ...(await this.diff.casesIn('base', file.path)),
        ...(await this.diff.casesIn('branch', file.path)),
      ];
      if (!cases.length) support.push(file);
    }
    return support;
  }
}
