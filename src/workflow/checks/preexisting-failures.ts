// A failure that the base has too is none of the branch's doing, and must not hold it up.
import { posix } from 'node:path';
import type { CommandRun } from './check-run-store.ts';
import type { TestReport, TestResult } from './results/test-result.ts';

/** A file that a runner would collect, unlike a fixture or a helper. */
const HOLDS_CASES = /^test_|[._-](test|spec)s?\.\w+$|[a-z](Tests?|IT)\.\w+$/;

export const failedTests = ({ tests = [] }: TestReport): TestResult[] =>
  tests.filter(({ outcome }) => outcome === 'failed');

export const testLabel = ({ file, name }: TestResult): string => (file && file !== name ? `${file}: ${name}` : name);

/** Times, ports, ids and temporary paths differ between two runs of one failure. */
const gistOf = ({ message = '' }: TestResult): string =>
  (message.split('\n')[0] ?? '').replace(/(?<![\w.])\/\S*|\w*\d[\w.]*/g, '').slice(0, 100);

/**
 * Whether the test fails on the base, and in the same way. Were the name enough, a test that fails in the base's copy
 * for a reason of that copy's own would hide a real break. `changed` holds the test files that the branch changed.
 */
export function failsOnBase(test: TestResult, onBase: CommandRun | undefined, changed: ReadonlySet<string>): boolean {
  // A file that still does not load hides the tests that were added to it.
  if (!onBase || (test.loadError && changed.has(test.file ?? ''))) return false;
  return failedTests(onBase).some((old) => testLabel(old) === testLabel(test) && gistOf(old) === gistOf(test));
}

/** A runner that stops at the old failure has not tried what comes after it. */
function ranToTheEnd(run: CommandRun, onBase: CommandRun, changed: ReadonlySet<string>): boolean {
  const ran = new Set(run.tests?.map(testLabel));
  const owed = (onBase.tests ?? []).filter(({ outcome, file = '' }) => outcome === 'passed' && !changed.has(file));
  return !run.stoppedEarly && owed.every((test) => ran.has(testLabel(test)));
}

/** False where the branch changed test files and none of them ran, as when a script ends at the first failing package. */
export function ranChangedTests(runs: CommandRun[], changed: readonly string[]): boolean {
  const collected = changed.filter((path) => HOLDS_CASES.test(posix.basename(path)));
  const files = new Set(runs.flatMap(({ tests = [] }) => tests.flatMap(({ file }) => file ?? [])));
  return !collected.length || !files.size || collected.some((path) => files.has(path));
}

/** Whether a failed run of tests failed only as it does on the base, and showed something besides. */
export function hasOnlyPreexistingFailures(
  run: CommandRun,
  onBase: CommandRun | undefined,
  changed: ReadonlySet<string>,
) {
  const failures = failedTests(run);
  return (
    onBase?.exitCode === run.exitCode &&
    failures.length > 0 &&
    failures.every((test) => failsOnBase(test, onBase, changed)) &&
    Boolean(run.tests?.some(({ outcome }) => outcome === 'passed')) &&
    ranToTheEnd(run, onBase, changed)
  );
}
