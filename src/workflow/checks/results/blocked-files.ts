import { resolve } from 'node:path';
import { statOf } from '../../../shared/files.ts';
import { staticCheckErrors } from './diagnostics.ts';
import { isMissingCodeError } from './missing-code/index.ts';
import { loadErrorResults, type RawTestResult } from './report-format.ts';
import type { FinishedCommand } from './test-runners.ts';

/**
 * A type checker or linter in front of a runner stops it from starting when a test uses code that is not written yet.
 * Gives a result for each such file that is not among those `reported`. Other findings give none.
 */
export function missingCodeResults(
  { output, folders, root }: FinishedCommand,
  reported: RawTestResult[],
): RawTestResult[] {
  const known = new Set(reported.map(({ file }) => file));
  const latestFirst = folders.toReversed();
  const located = staticCheckErrors(output).flatMap(([path, message]) => {
    const file = latestFirst.map((dir) => resolve(dir, path)).find((candidate) => statOf(candidate));
    return file && !known.has(file) ? [[file, message] as const] : [];
  });
  return loadErrorResults(located).filter(({ file = '', message = '' }) => isMissingCodeError(message, file, root));
}
