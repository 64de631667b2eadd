// The last run of a proof: the base's tests, configuration and command on the branch's code.
import { fileStem } from '../../project/repo/test-path.ts';
import { plural, sample } from '../../shared/text.ts';
import type { Side } from './branch-diff.ts';
import { testsOfDeletedFunctions } from './deleted-functions.ts';
import { withoutUsesOf } from './loadable-tests.ts';
import { mentions } from './mentions.ts';
import { isAccountedFor, type OldTestResult, type ProofRow } from './proof.ts';
import { NEW_TESTS_ON_BASE, OLD_TESTS_ON_BRANCH, type ProofContext } from './proof-context.ts';
import { findSuccessors } from './successors.ts';
import { type BrokenTest, fateOf } from './test-fate.ts';
import { didNotPass, filesOf, type Test, type TestRun } from './test-run.ts';

/** Below this, choosing files saves little, so all of the base's tests run. */
const QUICK_SUITE_MS = 2000;
/** With one of these, a new test file can stop the tests in other files from running. */
const AFFECTS_OTHER_FILES = /\.only\b|^func (TestMain|init)\(/m;

/** The base's test files that the branch may have weakened, or undefined for all of them. */
async function filesToRun(context: ProofContext): Promise<string[] | undefined> {
  const { diff, branchRun, project } = context;
  const changed = diff.testFiles.filter(({ base }) => base !== undefined);
  const support = await context.supportFiles();
  const snapshots = support.filter(({ path }) => path.endsWith('.snap'));
  // A new helper, such as a conftest.py or a file in __mocks__, may be loaded without any test asking for it.
  const isCode = (path: string) => project.classOf(`file.${path.split('.').at(-1)}`) === 'source';
  const affectsAll =
    diff.hasNewTestSetup ||
    support.some((file) => !snapshots.includes(file) && (file.base !== undefined || isCode(file.path))) ||
    diff.testFiles.some(({ branch = '' }) => AFFECTS_OTHER_FILES.test(branch));
  const namesItsFiles = branchRun.all.every(({ file }) => file && diff.versions.branch.version.files.has(file));
  if (affectsAll || !namesItsFiles || branchRun.milliseconds < QUICK_SUITE_MS) return undefined;
  const stems = new Set(snapshots.map(({ path }) => fileStem(path)));
  const snapshotUsers = branchRun.all.flatMap(({ file = '' }) => (stems.has(fileStem(file)) ? file : []));
  return [...new Set([...changed.filter((it) => !support.includes(it)).map(({ path }) => path), ...snapshotUsers])];
}

/** How one side's tests did on the other side's code. A file that did not load is run again without what it lacked. */
async function statusesOf(context: ProofContext, side: Side, tests: Test[], first: TestRun) {
  const [other, mix] =
    side === 'base' ? (['branch', OLD_TESTS_ON_BRANCH] as const) : (['base', NEW_TESTS_ON_BASE] as const);
  const statuses = new Map(tests.map((test) => [test, first.statusOf(test)]));
  const unloaded = tests.filter((test) => statuses.get(test)?.outcome === 'not-loaded');
  const names = context.diff.namesOnlyOn(side);
  const files = context.diff.testFiles.filter((it) => it.role === 'test' && it[side] !== undefined);
  const reduced = files.filter((it) => mentions(names, it[side]));
  if (!unloaded.length || !reduced.length) return statuses;
  const replaced = new Map(
    reduced.map((it) => [
      it.path,
      withoutUsesOf(names, it.path, it[side] ?? '', context.diff.counterpartOf(it, other)),
    ]),
  );
  const again = await context.run({ ...mix, replaced }, filesOf(unloaded));
  for (const test of unloaded) {
    const status = again.statusOf(test);
    // Taking lines out may also have taken an import that the test needs.
    const isArtefact = /is not defined/.test(status.message ?? '');
    if (['passed', 'failed'].includes(status.outcome) && !isArtefact) statuses.set(test, status);
  }
  return statuses;
}

/** The tests that pass on the base and not in `result`, each with what became of it. */
async function accountForFailures(context: ProofContext, result: TestRun, files?: string[]) {
  const failures = result.all.filter(({ outcome }) => outcome === 'failed');
  const isWhole = !failures.length || failures.some(({ loadError, file }) => loadError || !file);
  const passedOnBase = (await context.runBase(isWhole ? files : filesOf(failures))).passed.filter(
    ({ label, file = '' }) => !context.flaky.has(label) && (!files || files.includes(file)),
  );
  const broken: BrokenTest[] = [];
  for (const [test, status] of await statusesOf(context, 'base', passedOnBase, result))
    if (didNotPass(status)) broken.push({ test, status, successors: await findSuccessors(context, test, result) });
  const successors = [...new Set(broken.flatMap((it) => it.successors))].filter(({ outcome }) => outcome === 'passed');
  const onBaseCode = successors.length
    ? await statusesOf(context, 'branch', successors, await context.runOnBaseCode(successors))
    : new Map();
  const fates: (BrokenTest & Pick<OldTestResult, 'fate'>)[] = [];
  for (const it of broken) {
    const fate = await fateOf(context, it, onBaseCode);
    if (fate) fates.push({ ...it, fate });
  }

  // With a new function in the change, a deleted one may only have been renamed, and broken on the way.
  const dropped = fates.filter(({ fate }) => fate === 'dropped');
  if (dropped.length && !context.diff.source.functions.some(({ isNew }) => isNew)) {
    const kept = passedOnBase.filter((test) => result.statusOf(test).outcome === 'passed');
    const deleted = await testsOfDeletedFunctions(
      context,
      dropped.map(({ test }) => test),
      kept,
    );
    for (const it of dropped) if (deleted.includes(it.test)) it.fate = 'deleted-with-code';
  }

  const blamed = fates
    .filter((it) => !isAccountedFor(it) && result.statusOf(it.test).outcome === 'failed')
    .map(({ test }) => test);
  const again = blamed.length ? await context.run(OLD_TESTS_ON_BRANCH, filesOf(blamed)) : undefined;
  for (const test of blamed) if (again?.statusOf(test).outcome === 'passed') context.flaky.add(test.label);
  return fates
    .filter(({ test }) => !context.flaky.has(test.label))
    .map(({ test, fate, status }): OldTestResult => ({ test: test.label, fate, message: status.message }));
}

/** Names the tests that the branch does not break, but no longer runs. A test that has a new name is not among them. */
function lostTestNotes(context: ProofContext, oldRun: TestRun): string[] {
  const { branchRun } = context;
  const off = oldRun.passed.filter(({ label, isCommand }) => !isCommand && branchRun.get(label)?.outcome !== 'passed');
  const arrived = branchRun.passed.filter((test) => context.changedFileOf(test) && !oldRun.get(test.label));
  const lost = off.filter(
    (test) => off.length > arrived.length || branchRun.get(test.label) || !context.changedFileOf(test),
  );
  const labels = sample(
    lost.map(({ label }) => label),
    5,
  );
  return lost.length
    ? [`The branch no longer runs ${plural(lost.length, 'test')} that would still pass: ${labels}.`]
    : [];
}

export async function runOldTests(
  context: ProofContext,
): Promise<{ row: ProofRow; oldTests: OldTestResult[]; notes: string[] }> {
  const { branchRun } = context;
  const files = await filesToRun(context);
  if (files?.length === 0 || !context.commands.base.length)
    return {
      row: { run: 'old-tests', outcome: 'passed', summary: 'the branch only adds tests' },
      oldTests: [],
      notes: [],
    };
  const result = await context.run(OLD_TESTS_ON_BRANCH, files);
  const oldTests = result.hasFailure ? await accountForFailures(context, result, files) : [];

  const stillPassing = result.passed.filter(({ isCommand }) => !isCommand);
  if (stillPassing.length && branchRun.passed.every(({ isCommand }) => isCommand))
    oldTests.push({ test: 'every test', fate: 'deselected' });
  const unaccounted = oldTests.filter((old) => !isAccountedFor(old)).length;
  const parts = [
    stillPassing.length && `${stillPassing.length} passed`,
    oldTests.length > unaccounted && `${oldTests.length - unaccounted} accounted for`,
    unaccounted && `${unaccounted} broken`,
  ];
  const summary = parts.filter(Boolean).join(', ') || 'none is broken';
  return {
    row: { run: 'old-tests', outcome: unaccounted ? 'failed' : 'passed', summary },
    oldTests,
    notes: lostTestNotes(context, result),
  };
}
