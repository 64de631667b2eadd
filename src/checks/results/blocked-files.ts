import { resolve } from 'node:path';
import { statOf } from '../../base/files.ts';
import { checkerErrors } from './diagnostics.ts';
import { asksForMissingCode } from './missing-code/index.ts';
import { loadErrorsOf, type RawResult } from './report-format.ts';
import type { FinishedCommand } from './runners.ts';

/**
 * A type checker or linter in front of a runner stops it from starting when a test uses code that is not written yet.
 * Gives a result for each such file that is not among those `reported`. Other findings give none.
 */
export function blockedFiles({ output, folders, root }: FinishedCommand, reported: RawResult[]): RawResult[] {
  const known = new Set(reported.map(({ file }) => file));
  const latestFirst = folders.toReversed();
  const located = checkerErrors(output).flatMap(([path, message]) => {
    const file = latestFirst.map((dir) => resolve(dir, path)).find((candidate) => statOf(candidate));
    return file && !known.has(file) ? [[file, message] as const] : [];
  });
  return loadErrorsOf(located).filter(({ file = '', message = '' }) => asksForMissingCode(message, file, root));
}
