import type { RawTestResult } from '../report-format.ts';

export interface TestBinary {
  crate?: string;
  /** Its root source file, relative to its package's folder. Absent for documentation tests. */
  source?: string;
  results: RawTestResult[];
  hasCrashed: boolean;
}

const HEADING = /^ +(?:Running (?:unittests )?(.+) \(.*\/([^/]+)-[\da-f]+\)|Doc-tests \S+)$/;
const TEST = /(?:^|\s)test (.+?)(?: - (?:should panic|compile(?: fail)?))? \.\.\. (\w*)/;
const CAPTURED = /^---- (.+) stdout ----\n([\s\S]*?)(?=^---- |^failures:$)/gm;

/** Drops the thread id and the line number, which can change while the failure stays the same. */
const messageIn = (captured = ''): string =>
  captured.replace(/^[\s\S]*?^thread '.*panicked at .*:$/m, '').replace(/^note: run with.*/m, '');

function resultsIn(lines: string[], hasCrashed: boolean): RawTestResult[] {
  const text = lines.join('\n');
  const captured = new Map([...text.matchAll(CAPTURED)].map(([, name, output]) => [name, output]));
  // With --nocapture a test's output comes between its name and its verdict, so also read the final list of failures.
  const listStart = lines.lastIndexOf('failures:');
  const failed = listStart < 0 ? [] : lines.slice(listStart + 1).map((line) => line.trim());
  const results = lines.flatMap((line): RawTestResult[] => {
    const [, name, verdict] = TEST.exec(line) ?? [];
    if (!name) return [];
    if (verdict === 'ignored') return [{ name, outcome: 'skipped' }];
    const hasFailed = verdict === 'FAILED' || failed.includes(name) || (hasCrashed && verdict !== 'ok');
    if (hasFailed) return [{ name, outcome: 'failed', message: messageIn(captured.get(name)) }];
    return [{ name, outcome: 'passed' }];
  });
  return hasCrashed ? [...results, { outcome: 'failed', message: 'The test binary ended before its tests.' }] : results;
}

/** Splits the output of `cargo test` into the results of each test binary. */
export function parseCargoTestOutput(output: string): TestBinary[] {
  const binaries: (Pick<TestBinary, 'crate' | 'source'> & { lines: string[]; hasCrashed: boolean })[] = [];
  let heading: string[] = [];
  let previous = '';
  // At a depth above 1, the lines come from a nested runner that a test started.
  let depth = 0;
  for (const line of output.split('\n')) {
    const current = binaries.at(-1);
    if (/^running \d+ tests?$/.test(line)) {
      if (depth++ === 0) binaries.push({ source: heading[1], crate: heading[2], lines: [], hasCrashed: true });
    } else if (depth === 0) heading = HEADING.exec(line) ?? heading;
    else if (line.startsWith('test result: ')) {
      if (--depth === 0 && current) current.hasCrashed = false;
    } else if (line.includes('error: test failed, to rerun') && !previous.startsWith('test result: ')) depth--;
    else if (depth === 1) current?.lines.push(line);
    if (line) previous = line;
  }
  return binaries.map(({ lines, ...binary }) => ({ ...binary, results: resultsIn(lines, binary.hasCrashed) }));
}
