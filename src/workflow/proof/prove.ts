// Makes the four runs of a proof in one isolated copy, and records the result.
import type { Project } from '../../project/project.ts';
import { fitsLightSize, isRefactoringBranch } from '../../project/repo/light-branch.ts';
import { noTestReason } from '../../project/repo/no-test.ts';
import { BadInput, Refused } from '../../shared/errors.ts';
import { formatProblem } from '../../shared/problem.ts';
import { CheckRunStore, hashCommands } from '../checks/check-run-store.ts';
import { type CheckableCode, loadCheckableCode } from '../checks/checkable-code.ts';
import { noTestCommandProblem } from '../checks/problems.ts';
import type { ProgressOptions } from '../checks/run-commands.ts';
import { BranchDiff } from './branch-diff.ts';
import { type BranchTests, recordedBranchTests, runBranchTests } from './branch-tests.ts';
import { runChangedTests } from './changed-tests.ts';
import { runEmptiedFunctions } from './emptied-functions.ts';
import { BRANCH, MixedCopy } from './mixed-copy.ts';
import { runOldTests } from './old-tests.ts';
import {
  type OldTestResult,
  type PROOF_RUNS,
  type Proof,
  type ProofRow,
  proofProblems,
  unaccountedTests,
} from './proof.ts';
import { ProofContext } from './proof-context.ts';

export interface ProveOptions extends Pick<ProgressOptions, 'signal'> {
  /** The commit to compare with, and the branch's name, where git cannot tell them, as in CI. */
  base?: string;
  branch?: string;
  /** strut has no records there, so it goes by what the commits hold. */
  inCi?: boolean;
  /** Empty every changed function, however long it takes. */
  all?: boolean;
  /** Told what is about to run. */
  onProgress?(text: string): void;
}

/** A proof should take at most three runs of the project's tests, plus five seconds. One is kept for starting and ending. */
const BUDGET = { runs: 3, extraMs: 4000 };

/** Why the branch needs no test that fails without it, if so. */
function exemptionOf({ files, source, sourcePaths, replayed, isHarmless }: BranchDiff): string | undefined {
  if (!files.length) return 'the code is the same as the base';
  if (!sourcePaths.length) return 'no source changed';
  if (source.kind === 'none') return 'only comments, types or layout changed';
  if (source.kind === 'deletion') return 'code was only deleted';
  if (!isHarmless) return undefined;
  return replayed.size ? 'a revert or a cherry-pick' : 'only labels, a version, generated code or migrations changed';
}

class Prover {
  readonly #started = Date.now();
  readonly #flaky = new Set<string>();
  readonly #proof: Omit<Proof, 'flaky' | 'milliseconds'> = { rows: [], functions: [], oldTests: [], notes: [] };

  constructor(
    private readonly project: Project,
    private readonly branch: CheckableCode,
    private readonly diff: BranchDiff | undefined,
    private readonly options: ProveOptions,
  ) {}

  /** `noTest` is the reason for which a person agreed that the branch needs no new test. */
  async prove(branchName?: string, noTest?: string): Promise<Proof> {
    const { project, branch, diff, options } = this;
    const byCode = diff ? exemptionOf(diff) : 'the branch has no base';
    const isRefactoring = !byCode && isRefactoringBranch(branchName);
    const hasNoTest = !byCode && !isRefactoring && noTest !== undefined;
    const exemption = isRefactoring
      ? 'a refactor/ branch'
      : hasNoTest
        ? `a person agreed to no test: ${noTest}`
        : byCode;
    const touchesTests = diff !== undefined && (diff.testFiles.length > 0 || diff.hasNewTestSetup);
    const recorded = await recordedBranchTests(project, branch);
    const base = diff?.versions.base;
    const makeRuns = async (copy?: MixedCopy) => {
      if (!recorded) options.onProgress?.("running the branch's tests");
      const first = recorded ?? (await runBranchTests(project, { branch, base }, copy as MixedCopy, options.signal));
      for (const test of first.flaky) this.#flaky.add(test);
      this.#add(first);
      if (first.row.outcome === 'failed') return this.#skip("the branch's tests fail", 'base', 'emptied', 'old-tests');
      const context = diff && copy && (await this.#context(diff, copy, first));
      // The last run is made first, as the one before it uses whatever time is left.
      if (touchesTests) options.onProgress?.("running the base's tests on the branch's code");
      const old = context && touchesTests ? await runOldTests(context) : undefined;
      if (exemption || !context) this.#skip(exemption ?? '', 'base', 'emptied');
      else await this.#testNewBehaviour(context, recorded !== undefined);
      if (old) this.#add(old);
      else this.#skip(diff ? 'no test changed' : 'the branch has no base', 'old-tests');
    };
    if (recorded && exemption && !touchesTests) await makeRuns();
    else await MixedCopy.use(project, { branch, base, files: diff?.files ?? [], signal: options.signal }, makeRuns);
    return {
      base: base?.version.commit,
      ...(isRefactoring && { isRefactoring }),
      ...(hasNoTest && { noTestOn: branchName ?? 'HEAD' }),
      ...this.#proof,
      flaky: [...this.#flaky],
      milliseconds: Date.now() - this.#started,
    };
  }

  async #context(diff: BranchDiff, copy: MixedCopy, { run }: Pick<BranchTests, 'run'>, verb: 'test' | 'e2e' = 'test') {
    const commands = { base: await diff.versions.base.commands(verb), branch: await this.branch.commands(verb) };
    return new ProofContext(
      this.project,
      diff,
      copy,
      run,
      commands,
      this.#flaky,
      this.options.onProgress ?? (() => {}),
    );
  }

  /** Where the test command runs none of the changed tests, they may be end-to-end tests, which have their own command. */
  async #endToEndContext(context: ProofContext): Promise<ProofContext | undefined> {
    const { diff, copy, branchRun } = context;
    const commands = await this.branch.commands('e2e');
    const paths = diff.testFiles.map(({ path }) => path);
    if (!commands.length || !paths.length || branchRun.all.some((test) => context.changedFileOf(test)))
      return undefined;
    context.onProgress('running the end-to-end tests');
    return this.#context(diff, copy, { run: await copy.run(BRANCH, commands, paths) }, 'e2e');
  }

  async #testNewBehaviour(unitContext: ProofContext, needsControl: boolean): Promise<void> {
    let context = unitContext;
    context.onProgress("running the changed tests on the base's code");
    let changed = await runChangedTests(context, needsControl);
    const endToEnd = changed.failing.length ? undefined : await this.#endToEndContext(context);
    const second = endToEnd && (await runChangedTests(endToEnd, false));
    if (endToEnd && second?.failing.length) [context, changed] = [endToEnd, second];
    const { functions, notTried } = context.diff.source;
    this.#add({ row: changed.row, notes: notTried });
    if (!changed.failing.length) return this.#skip("no changed test fails on the base's code", 'emptied');
    if (!functions.length) return this.#skip('no function to empty', 'emptied');
    const budget = BUDGET.runs * unitContext.branchRun.milliseconds + BUDGET.extraMs;
    this.#add(await runEmptiedFunctions(context, changed, this.options.all ? Infinity : this.#started + budget));
  }

  #add({ row, ...lists }: { row: ProofRow } & Partial<Pick<Proof, 'notes' | 'functions' | 'oldTests'>>): void {
    this.#proof.rows.push(row);
    this.#proof.notes.push(...(lists.notes ?? []));
    this.#proof.functions.push(...(lists.functions ?? []));
    this.#proof.oldTests.push(...(lists.oldTests ?? []));
  }

  #skip(summary: string, ...runs: (keyof typeof PROOF_RUNS)[]): void {
    for (const run of runs) this.#add({ row: { run, outcome: 'skipped', summary } });
  }
}

/** Adds what fails when the branch and its parents are compared with the protected branch. */
function withFailuresOfStack(own: Proof, whole: Proof, parent: string): Proof {
  const milliseconds = own.milliseconds + whole.milliseconds;
  if (!proofProblems(whole).length) return { ...own, milliseconds };
  const isNew = ({ test }: OldTestResult) => !own.oldTests.some((old) => old.test === test);
  return {
    ...own,
    rows: own.rows.map((row) => whole.rows.find((it) => it.run === row.run && it.outcome === 'failed') ?? row),
    oldTests: [...own.oldTests, ...unaccountedTests(whole).filter(isNew)],
    notes: [
      ...own.notes,
      `This includes the work of ${parent}, which the branch is stacked on. Prove that branch to leave it out.`,
    ],
    milliseconds,
  };
}

/** `isProved` tells whether a commit of a branch has a proof that holds. */
export async function prove(
  project: Project,
  options: ProveOptions,
  isProved: (commit: string, branch: string) => Promise<boolean>,
): Promise<Proof> {
  if (project.loadedPolicy.broken) throw new BadInput(project.loadedPolicy.broken.cause);
  const checkout = project.requireCheckout();
  // Open the database now, so as to fail before a long run whose result could not be stored.
  await project.store.db();
  const branch = await loadCheckableCode(project);
  const commands = await branch.commands('test');
  const ownBase = await checkout.base();
  const baseCommit = options.base ?? ownBase;
  const base = baseCommit ? await loadCheckableCode(project, baseCommit, { ownPolicy: true }) : undefined;
  if (!commands.length && !(await base?.commands('test'))?.length)
    throw new Refused(formatProblem(noTestCommandProblem(branch.version)));

  const name = options.branch ?? (await checkout.head()).branch;
  const range = options.inCi && baseCommit ? { base: baseCommit, head: 'HEAD' } : undefined;
  const agreed = await noTestReason(project, checkout, range);
  const noTest = agreed && (await fitsLightSize(checkout)) ? agreed : undefined;
  const proveAgainst = async (base?: CheckableCode) => {
    const diff = base && (await BranchDiff.load(project, { base, branch }, options.inCi ?? false));
    return new Prover(project, branch, diff, options).prove(name, noTest);
  };
  let proof = await proveAgainst(base);

  // Whatever the parent weakened would be merged along with this branch.
  const [parent, trunk] = [await checkout.parent(), await checkout.trunkBase()];
  const holds = proof.rows.every(({ problem }) => !problem);
  if (holds && trunk && parent?.name && parent.commit === baseCommit && !(await isProved(parent.commit, parent.name))) {
    options.onProgress?.(`proving the whole stack, as ${parent.name} has no proof`);
    const whole = await proveAgainst(await loadCheckableCode(project, trunk, { ownPolicy: true }));
    proof = withFailuresOfStack(proof, whole, parent.name);
  }
  const outcome = proofProblems(proof).length ? 'failed' : 'passed';
  const codeHash = branch.version.hash();
  if (proof.base === ownBase) {
    const record = { verb: 'proof', outcome, codeHash, commandsHash: hashCommands(commands) } as const;
    const store = new CheckRunStore(project);
    await store.add({ ...record, branch: await store.branchKey(name), runs: [], time: Date.now(), proof });
  }
  await project.audit({ kind: 'check', summary: `proof ${outcome}`, detail: { codeHash, branch: name, proof } });
  return proof;
}
