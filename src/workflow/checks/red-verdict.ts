// Whether a failing run is red: a new or changed test failed, and the code for it is yet to be written.
import type { Project } from '../../project/project.ts';
import { findSameCommand } from './baseline.ts';
import { CheckRunStore, type CommandRun, type RedVerdict } from './check-run-store.ts';
import { type CheckableCode, loadCheckableCode } from './checkable-code.ts';
import { failedTests, failsOnBase } from './preexisting-failures.ts';

/** What a run of the branch's tests is compared with. */
export interface BaseComparison {
  code: CheckableCode;
  base?: CheckableCode;
  /** The test files that the branch added, changed or deleted. */
  changed: ReadonlySet<string>;
  /** Empty where there is no base, or no need to run it. */
  baseline: CommandRun[];
}

/** For an unknown runner: its output has a line that tells of a failure, which the base's output lacks. */
function printsNewFailure({ failures = [] }: CommandRun, onBase: CommandRun | undefined): boolean {
  const before = onBase?.failures;
  // Where the base's output names no failure there is nothing to compare, and no test could ever count.
  if (!before?.length) return true;
  const count = (lines: string[], line: string) => lines.filter((it) => it === line).length;
  return failures.some((line) => count(failures, line) > count(before, line));
}

function rednessOfRun(run: CommandRun, { changed, baseline }: BaseComparison): RedVerdict {
  const onBase = findSameCommand(baseline, run);
  if (!run.tests) return printsNewFailure(run, onBase) ? 'red' : 'as-baseline';
  if (failedTests(run).length === 0) return 'no-test-failed';
  const fresh = failedTests(run).filter((test) => !failsOnBase(test, onBase, changed));
  if (fresh.length === 0) return 'as-baseline';
  // A changed file with no result of its own is a fixture or a helper, and may be what any test expects.
  const reported = new Set(run.tests.map(({ file }) => file));
  const changedFixture =
    run.tests.some(({ loadError }) => !loadError) && [...changed].some((path) => !reported.has(path));
  const ours = fresh.filter(({ file, loadError }) => !file || changed.has(file) || (changedFixture && !loadError));
  if (ours.length === 0) return 'other-tests';
  return ours.some(({ loadError }) => loadError !== 'other') ? 'red' : 'load-error';
}

/** The source is as on the base, as when the tests last passed, or as in a commit that lacks these tests. */
async function precedesCode(project: Project, { code: { version }, base }: BaseComparison): Promise<boolean> {
  const { checkout } = project;
  const { branch, commit } = (await checkout?.head()) ?? {};
  if (!commit) return true; // nothing says what the source was before
  const sourceHash = await version.sourceHash();
  if (sourceHash === (await base?.version.sourceHash())) return true;
  const ledger = new CheckRunStore(project);
  const key = await ledger.branchKey(branch);
  if (key && (await ledger.latest({ verb: 'test', branch: key, sourceHash, green: true }))) return true;
  const head = (await loadCheckableCode(project, commit)).version;
  return sourceHash === (await head.sourceHash()) && (await version.testsHash()) !== (await head.testsHash());
}

/** From the best reason for calling a run red to the worst. */
const NEAREST_FIRST: RedVerdict[] = ['red', 'load-error', 'other-tests', 'no-test-failed'];

export async function classifyRed(
  project: Project,
  runs: CommandRun[],
  comparison: BaseComparison,
): Promise<RedVerdict> {
  const tests = await comparison.code.version.testFiles();
  if (![...comparison.changed].some((path) => tests.has(path))) return 'tests-unchanged';
  const found = runs.filter(({ outcome }) => outcome === 'failed').map((run) => rednessOfRun(run, comparison));
  const redness = NEAREST_FIRST.find((it) => found.includes(it)) ?? 'as-baseline';
  return redness === 'red' && !(await precedesCode(project, comparison)) ? 'code-exists' : redness;
}
