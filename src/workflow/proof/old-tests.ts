// The last run of a proof: the base's tests, configuration and command on the branch's code.
import { fileStem } from '../../project/repo/test-path.ts';
import { plural, sample } from '../../shared/text.ts';
import type { Side } from './branch-diff.ts';
import { withoutUsesOf } from './loadable-tests.ts';
import { mentions } from './mentions.ts';
import { isAccountedFor, type OldTestResult, type ProofRow } from './proof.ts';
import { NEW_TESTS_ON_BASE, OLD_TESTS_ON_BRANCH, type ProofContext } from './proof-context.ts';
import { findSuccessors } from './successors.ts';
import { didNotPass, filesOf, type Test, type TestRun, type TestStatus } from './test-run.ts';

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

/** The names that only one side's code has, with those of the files that only it has. */
function namesOnlyOn({ diff }: ProofContext, side: Side): Set<string> {
  const other = side === 'base' ? 'branch' : 'base';
  const files = diff.files.filter((it) => it.role === 'code' && it[side] !== undefined && it[other] === undefined);
  const names = side === 'base' ? diff.source.removedNames : diff.source.addedNames;
  return new Set([...names, ...files.map(({ path }) => fileStem(path))]);
}

/** How one side's tests did on the other side's code. A file that did not load is run again without what it lacked. */
async function statusesOf(context: ProofContext, side: Side, tests: Test[], first: TestRun) {
  const [other, mix] =
    side === 'base' ? (['branch', OLD_TESTS_ON_BRANCH] as const) : (['base', NEW_TESTS_ON_BASE] as const);
  const statuses = new Map(tests.map((test) => [test, first.statusOf(test)]));
  const unloaded = tests.filter((test) => statuses.get(test)?.outcome === 'not-loaded');
  const names = namesOnlyOn(context, side);
  const files = context.diff.testFiles.filter((it) => it.role === 'test' && it[side] !== undefined);
  const reduced = files.filter((it) => mentions(names, it[side]));
  if (!unloaded.length || !reduced.length) return statuses;
  const replaced = new Map(
    reduced.map((it) => [it.path, withoutUsesOf(names, it.path, it[side] ?? '', it[other] ?? '')]),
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

interface BrokenTest {
  test: Test;
  status: TestStatus;
  successors: Test[];
}

/** Undefined if there is nothing to account for. `onBaseCode` tells how its successors do on the base's code. */
async function fateOf(
  context: ProofContext,
  { test, status, successors }: BrokenTest,
  onBaseCode: Map<Test, TestStatus>,
): Promise<OldTestResult['fate'] | undefined> {
  const [before, now] = [await context.caseOf('base', test), await context.caseOf('branch', test)];
  const passing = successors.filter(({ outcome }) => outcome === 'passed');
  const isUnknown = status.outcome === 'not-loaded';
  const usedRemovedCode = mentions(
    namesOnlyOn(context, 'base'),
    before?.code,
    test.name,
    isUnknown ? '' : status.message,
  );
  // Only its surroundings had to change, as when a file is moved, and it passes on the branch as it was written.
  for (const successor of isUnknown ? passing : [])
    if ((await context.caseOf('branch', successor))?.fingerprint === before?.fingerprint) return undefined;
  if (passing.some((it) => didNotPass(onBaseCode.get(it) as TestStatus))) return 'changed-expectation';
  if (usedRemovedCode) return 'deleted-with-code';
  const namesake = context.branchRun.get(test.label);
  if (isUnknown && namesake?.outcome === 'passed') return undefined;
  if (namesake?.outcome === 'passed') return 'weakened';
  if (now?.skipped) return 'skipped';
  const isUnchanged = now ? now.fingerprint === before?.fingerprint : !context.changedFileOf(test);
  if (isUnchanged && context.diff.hasNewTestSetup) return 'deselected';
  if (namesake) return 'skipped';
  if (passing.length) return isUnknown ? undefined : 'weakened';
  // Its file needs code that is gone. Unless it names code that is still there, it tested what is gone.
  if (isUnknown && !mentions(context.diff.source.declaredNames, before?.code) && !now) return 'deleted-with-code';
  return now && !context.changedFileOf(test) ? 'deselected' : 'dropped';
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
    if (didNotPass(status)) broken.push({ test, status, successors: await findSuccessors(context, test) });
  const successors = [...new Set(broken.flatMap((it) => it.successors))].filter(({ outcome }) => outcome === 'passed');
  const onBaseCode = successors.length
    ? await statusesOf(context, 'branch', successors, await context.runOnBaseCode(successors))
    : new Map();
  const fates: (BrokenTest & Pick<OldTestResult, 'fate'>)[] = [];
  for (const it of broken) {
    const fate = await fateOf(context, it, onBaseCode);
    if (fate) fates.push({ ...it, fate });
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

export async function runOldTests(
  context: ProofContext,
): Promise<{ row: ProofRow; oldTests: OldTestResult[]; notes: string[] }> {
  const { branchRun, diff } = context;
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
  const isOff = (test: Test) =>
    branchRun.get(test.label)?.outcome === 'skipped' ||
    (diff.hasNewTestSetup && !branchRun.get(test.label) && !context.changedFileOf(test));
  const off = stillPassing.filter(isOff).map(({ label }) => label);
  const notes = off.length
    ? [
        `${plural(off.length, 'test')} of the base would still pass, but the branch no longer runs ${off.length > 1 ? 'them' : 'it'}: ${sample(off, 5)}.`,
      ]
    : [];

  const unaccounted = oldTests.filter((old) => !isAccountedFor(old)).length;
  const parts = [
    stillPassing.length && `${stillPassing.length} passed`,
    oldTests.length > unaccounted && `${oldTests.length - unaccounted} accounted for`,
    unaccounted && `${unaccounted} broken`,
  ];
  const summary = parts.filter(Boolean).join(', ') || 'none is broken';
  return { row: { run: 'old-tests', outcome: unaccounted ? 'failed' : 'passed', summary }, oldTests, notes };
}
