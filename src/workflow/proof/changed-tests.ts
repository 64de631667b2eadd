// The second run of a proof: a change in behaviour needs a test that fails without it.
import { adviceToAddTest, fileStem } from '../../project/repo/test-path.ts';
import { run } from '../../shared/problem.ts';
import { sample } from '../../shared/text.ts';
import { BRANCH } from './mixed-copy.ts';
import type { ProofRow } from './proof.ts';
import type { ProofContext } from './proof-context.ts';
import { didNotPass, filesOf, type Test, type TestRun } from './test-run.ts';

export interface ChangedTests {
  row: ProofRow;
  /** The tests that pass on the branch's code and not on the base's. */
  failing: Test[];
  /** The run that showed it. */
  run?: TestRun;
}

const PROVE_AGAIN = `then ${run('strut', 'prove')}`;

/** Whether a test's own source is new or changed. True also where its source cannot be found in a changed file. */
export async function isChangedTest(context: ProofContext, test: Test): Promise<boolean> {
  if (!context.changedFileOf(test)) return false;
  const { fingerprint } = (await context.caseOf('branch', test)) ?? {};
  const oldCases = await Promise.all(context.diff.testFiles.map(({ path }) => context.diff.casesIn('base', path)));
  return !oldCases.flat().some((old) => old.fingerprint === fingerprint && !old.skipped);
}

/** The tests that may show the change, the likeliest first, so that the others seldom have to run. */
async function* candidateGroups(context: ProofContext): AsyncGenerator<Test[]> {
  const { branchRun, diff, flaky } = context;
  const passing = branchRun.passed.filter(({ label }) => !flaky.has(label));
  const support = await context.supportFiles();
  // A snapshot or a fixture is usually named after the test file that uses it.
  const stems = new Set(support.map(({ path }) => fileStem(path)));
  const isLikely = (test: Test) =>
    test.file
      ? context.changedFileOf(test) || stems.has(fileStem(test.file)) || diff.sourcePaths.includes(test.file)
      : diff.testFiles.length > 0;
  yield passing.filter(isLikely);
  if (support.length || diff.hasNewTestSetup) return yield passing;
  // The branch may fix a test that it does not touch.
  const onBase = await context.runBase();
  yield passing.filter((test) => didNotPass(onBase.statusOf(test)));
}

async function whyNoneFails(context: ProofContext): Promise<Pick<ProofRow, 'summary' | 'problem'>> {
  const { diff, branchRun } = context;
  const functions = diff.source.functions.map(({ name }) => name);
  const sources = [...diff.source.functions.map(({ file }) => file), ...diff.sourcePaths];
  const subject = sample(functions.length ? functions : diff.sourcePaths);
  const what = `a test that uses ${subject} and asserts the new behaviour`;
  // Offered only where it may be true, so that a new feature is not invited to pass as a refactoring.
  const orRefactor = diff.source.functions.some(({ isNew }) => isNew)
    ? ''
    : '. If no behaviour is meant to change, the work belongs on a branch named `refactor/…`';
  const files = diff.testFiles.flatMap(({ path, branch }) => (branch === undefined ? [] : path));
  if (!files.length) {
    const problem = `The branch changes ${subject}, but adds or changes no test.`;
    return {
      summary: 'no test changed',
      problem: {
        problem,
        next: `${await adviceToAddTest(context.project.requireCheckout(), sources[0] ?? '', what)}, ${PROVE_AGAIN}${orRefactor}`,
      },
    };
  }
  const ran = branchRun.passed.filter((test) => !test.file || context.changedFileOf(test));
  if (!ran.length && !(await context.supportFiles()).length) {
    const problem = `The branch changes ${subject}, but the test command runs no test in ${sample(files)}: they are skipped or not collected.`;
    return {
      summary: 'no changed test ran',
      problem: { problem, next: `make the command run ${what}, ${PROVE_AGAIN}` },
    };
  }
  const changed: string[] = [];
  for (const test of ran) if (await isChangedTest(context, test)) changed.push(`"${test.label}"`);
  const problem = `The branch changes ${subject}, but its changed tests pass without that change too: ${sample(changed.length ? changed : files)}.`;
  return {
    summary: 'none fails',
    problem: { problem, next: `add ${what}, with no mock or copy in its place, ${PROVE_AGAIN}${orRefactor}` },
  };
}

/** With `needsControl`, the branch's results come from the project itself, so a test has yet to pass in the copy. */
export async function runChangedTests(context: ProofContext, needsControl: boolean): Promise<ChangedTests> {
  for await (const tests of candidateGroups(context)) {
    if (!tests.length) continue;
    const control = needsControl ? await context.run(BRANCH, filesOf(tests)) : context.branchRun;
    const onBase = await context.runOnBaseCode(tests);
    // A test inside new source, such as a doctest, cannot exist without that source.
    const isNewInSource = (test: Test) =>
      context.diff.sourcePaths.includes(test.file ?? '') && onBase.statusOf(test).outcome === 'absent';
    const suspects = tests.filter((test) => didNotPass(onBase.statusOf(test)) || isNewInSource(test));
    if (!suspects.length) continue;
    const failing = suspects.filter((test) => control.statusOf(test).outcome === 'passed');
    if (!failing.length) {
      const { message = 'it did not run' } = control.statusOf(suspects[0] as Test);
      const problem = `${sample(suspects.map(({ label }) => `"${label}"`))} passed in the project, but not in a copy of it: ${message}`;
      const next = `make it independent of the project's path and of build output from other code, ${PROVE_AGAIN}`;
      return {
        row: { run: 'base', outcome: 'failed', summary: 'they fail in any copy', problem: { problem, next } },
        failing,
      };
    }
    const ran = failing.filter((test) => onBase.statusOf(test).outcome === 'failed');
    const summary = ran.length
      ? `${ran.length} ${ran.length === 1 ? 'fails' : 'fail'}, as needed`
      : `they do not ${onBase.unfinished ? 'finish' : 'load'}, as needed`;
    return { row: { run: 'base', outcome: 'passed', summary }, failing, run: onBase };
  }
  return { row: { run: 'base', outcome: 'failed', ...(await whyNoneFails(context)) }, failing: [] };
}
