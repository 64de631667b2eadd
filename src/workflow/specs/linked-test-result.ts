import type { CheckStatus } from '../checks/problems.ts';
import { type LinkedTest, reportsOf } from './linked-tests.ts';

export interface LinkedTestResult {
  /** `left-out`: the runner reported its tests, and this one was not among them. */
  result: CheckStatus['state'] | 'skipped' | 'left-out';
  /** strut cannot parse this runner's output, so the result is that of the whole command. */
  isOfCommand?: true;
}

const WORST_FIRST = ['failed', 'passed', 'skipped'] as const;

export function linkedTestResult(test: LinkedTest, { state, evidence }: CheckStatus): LinkedTestResult {
  if (!evidence || (state !== 'passed' && state !== 'failed')) return { result: test.skipped ? 'skipped' : state };
  const { runs } = evidence;
  const inFile = runs.flatMap(({ tests = [] }) => tests).filter(({ file = test.file }) => file === test.file);
  const reported = reportsOf(test, inFile);
  const outcome = WORST_FIRST.find((wanted) => reported.some((it) => it.outcome === wanted));
  if (outcome) return { result: outcome };
  if (inFile.some(({ file, loadError }) => file && loadError)) return { result: 'failed' };
  // node:test names a skipped suite, but not the tests in it.
  if (test.skipped) return { result: 'skipped' };

  const covering = runs.filter(({ folder }) => folder === '.' || test.file.startsWith(`${folder}/`));
  const isFileReported = inFile.some(({ file }) => file);
  const unparsed = covering.filter(({ tests, hasUnknownRunner }) => !isFileReported && (!tests || hasUnknownRunner));
  if (unparsed.length)
    return { result: unparsed.every((run) => run.outcome === 'passed') ? 'passed' : 'failed', isOfCommand: true };
  const stopped = covering.some((run) => run.outcome !== 'passed' && (run.stoppedEarly || !inFile.length));
  return { result: stopped ? 'never-run' : 'left-out' };
}
