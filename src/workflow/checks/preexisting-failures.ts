// Recognises test failures that the base has too. The branch did not cause them, so they must not block it.
import { posix } from 'node:path';
import type { CommandRun } from './check-run-store.ts';
import type { TestReport, TestResult } from './results/test-result.ts';

type Paths = ReadonlySet<string>;

/** The name of a file that a runner would collect tests from, unlike a fixture or a helper. */
const TEST_FILE_NAME = /^test_|[._-](test|spec)s?\.\w+$|[a-z](Tests?|IT)\.\w+$/;

export const failedTests = ({ tests = [] }: TestReport): TestResult[] =>
  tests.filter(({ outcome }) => outcome === 'failed');

export const testLabel = ({ file, name }: TestResult): string => (file && file !== name ? `${file}: ${name}` : name);

/** The first line of a failure's message, without the times, ports, ids and paths that differ from run to run. */
const stableMessage = ({ message = '' }: TestResult): string =>
  (message.split('\n')[0] ?? '').replace(/(?<![\w.])\/\S*|\w*\d[\w.]*/g, '').slice(0, 100);

/**
 * Whether the test fails on the base with the same message. The name alone is not enough: a test that fails there only
 * because it runs in a copy would hide a real regression. `changed` holds the test files that the branch changed.
 */
export function failsOnBase(test: TestResult, onBase: CommandRun | undefined, changed: Paths): boolean {
  // A changed file that still does not load may contain new tests, which have never run.
  if (!onBase || (test.loadError && changed.has(test.file ?? ''))) return false;
  return failedTests(onBase).some(
    (old) => testLabel(old) === testLabel(test) && stableMessage(old) === stableMessage(test),
  );
}

/** Whether the run included every unchanged test that passes on the base. A runner may stop at the old failure. */
function ranAllTests(run: CommandRun, onBase: CommandRun, changed: Paths): boolean {
  const ran = new Set(run.tests?.map(testLabel));
  const expected = (onBase.tests ?? []).filter(({ outcome, file = '' }) => outcome === 'passed' && !changed.has(file));
  return !run.stoppedEarly && expected.every((test) => ran.has(testLabel(test)));
}

/** False if the branch changed test files and none ran, as when a script ends at the first failing package. */
export function ranChangedTests(runs: CommandRun[], changed: readonly string[]): boolean {
  const collected = changed.filter((path) => TEST_FILE_NAME.test(posix.basename(path)));
  const files = new Set(runs.flatMap(({ tests = [] }) => tests.flatMap(({ file }) => file ?? [])));
  return !collected.length || !files.size || collected.some((path) => files.has(path));
}

/** Whether every failure of a run is also on the base, while the run was complete and at least one test passed. */
export function hasOnlyPreexistingFailures(run: CommandRun, onBase: CommandRun | undefined, changed: Paths): boolean {
  const failures = failedTests(run);
  return (
    onBase?.exitCode === run.exitCode &&
    failures.length > 0 &&
    failures.every((test) => failsOnBase(test, onBase, changed)) &&
    Boolean(run.tests?.some(({ outcome }) => outcome === 'passed')) &&
    ranAllTests(run, onBase, changed)
  );
}
