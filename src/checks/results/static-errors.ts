// Type checkers and linters in front of a runner stop it from starting when a test uses code that is not written yet.
import { resolve } from 'node:path';
import { statOf } from '../../base/files.ts';
import { asksForMissingCode } from './missing-code/index.ts';
import { loadErrorsOf, type RawResult } from './report-format.ts';
import type { FinishedCommand } from './runners.ts';

/** Neither is anchored, as turbo and pnpm put the package's name before each line. */
const TSC = /([^\s:(]+\.\w+)(?:\(\d+,\d+\):|:\d+:\d+ -) error (TS\d+: .*)/;
const ESLINT_FILE = /(?:^|: )(\/.*\.\w+)$/;
const ESLINT_ERROR = /\s\d+:\d+ +error +(.*)/;

function* errorsIn(output: string): Generator<[path: string, message: string]> {
  let linted: string | undefined;
  for (const line of output.split('\n').filter(({ length }) => length < 2000)) {
    const [, path, message] = (line.includes('error TS') && TSC.exec(line)) || [];
    if (path && message) yield [path, message];
    const finding = ESLINT_ERROR.exec(line)?.[1];
    if (linted && finding) yield [linted, finding.replace(/ {2,}/g, ' ')];
    else linted = ESLINT_FILE.exec(line)?.[1] ?? linted;
  }
}

/** One result for each file in which tsc or ESLint found missing code. Other findings give none. */
export function missingCodeIn({ output, folders, root }: FinishedCommand): RawResult[] {
  const latestFirst = folders.toReversed();
  const located = [...errorsIn(output)].flatMap(([path, message]) => {
    const file = latestFirst.map((dir) => resolve(dir, path)).find((candidate) => statOf(candidate));
    return file ? [[file, message] as const] : [];
  });
  return loadErrorsOf(located).filter(({ file = '', message = '' }) => asksForMissingCode(message, file, root));
}
