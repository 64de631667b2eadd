// Whether a failing run is red: a new or changed test failed, and the code for it is yet to be written.
import type { Project } from '../../project/project.ts';
import { findSameCommand } from './baseline.ts';
import { CheckRunStore, type CommandRun, type RedVerdict } from './check-run-store.ts';
import { type CheckableCode, loadCheckableCode } from './checkable-code.ts';
import { failedTests, failsOnBase } from './preexisting-failures.ts';

/** What a run of the branch's tests is compared with. */
interface BaseComparison {
  project: Project;
  code: CheckableCode;
  base?: CheckableCode;
  /** The test files that the branch added, changed or deleted. */
  changed: ReadonlySet<string>;
  /** Empty where there is no base, or no need to run it. */
  baseline: CommandRun[];
}

/** For an unknown runner: whether its output has a failure line that the base's output does not have. */
function printsNewFailure({ failures = [] }: CommandRun, onBase: CommandRun | undefined): boolean {
  const before = onBase?.failures;
  // If the base printed no failure lines to compare with, accept the run, or no test could ever count as red.
  if (!before?.length) return true;
  const count = (lines: string[], line: string) => lines.filter((it) => it === line).length;
  return failures.some((line) => count(failures, line) > count(before, line));
}

function verdictOfRun(run: CommandRun, { changed, baseline }: BaseComparison): RedVerdict {
  const onBase = findSameCommand(baseline, run);
  if (!run.tests) return printsNewFailure(run, onBase) ? 'red' : 'as-baseline';
  if (failedTests(run).length === 0) return 'no-test-failed';
  const newFailures = failedTests(run).filter((test) => !failsOnBase(test, onBase, changed));
  if (newFailures.length === 0) return 'as-baseline';
  // A changed test file with no results is a fixture or a helper, and so may be the cause of any test's failure.
  const reported = new Set(run.tests.map(({ file }) => file));
  const changedFixture =
    run.tests.some(({ loadError }) => !loadError) && [...changed].some((path) => !reported.has(path));
  const inChangedTests = newFailures.filter(
    ({ file, loadError }) => !file || changed.has(file) || (changedFixture && !loadError),
  );
  if (inChangedTests.length === 0) return 'other-tests';
  return inChangedTests.some(({ loadError }) => loadError !== 'other') ? 'red' : 'load-error';
}

/** Whether the tests came first: the source is as on the base, in a green run, or in a HEAD without these tests. */
async function isSourceUnchanged({ project, code: { version }, base }: BaseComparison): Promise<boolean> {
  const { checkout } = project;
  const { branch, commit } = (await checkout?.head()) ?? {};
  if (!commit) return true; // Without a commit, there is no earlier source to compare with.
  const sourceHash = await version.sourceHash();
  if (sourceHash === (await base?.version.sourceHash())) return true;
  const store = new CheckRunStore(project);
  const key = await store.branchKey(branch);
  if (key && (await store.latest({ verb: 'test', branch: key, sourceHash, green: true }))) return true;
  const head = (await loadCheckableCode(project, commit)).version;
  return sourceHash === (await head.sourceHash()) && (await version.testsHash()) !== (await head.testsHash());
}

/** When several commands fail, the verdict that is closest to red wins. */
const VERDICT_PRIORITY: RedVerdict[] = ['red', 'load-error', 'other-tests', 'no-test-failed'];

export async function classifyRed(runs: CommandRun[], comparison: BaseComparison): Promise<RedVerdict> {
  const tests = await comparison.code.version.testFiles();
  if (![...comparison.changed].some((path) => tests.has(path))) return 'tests-unchanged';
  const verdicts = runs.filter(({ outcome }) => outcome === 'failed').map((run) => verdictOfRun(run, comparison));
  const verdict = VERDICT_PRIORITY.find((it) => verdicts.includes(it)) ?? 'as-baseline';
  return verdict === 'red' && !(await isSourceUnchanged(comparison)) ? 'code-exists' : verdict;
}
