import { readText } from '../../../../shared/files.ts';
import { fullTestName } from '../report-format.ts';
import type { TestReportWriter } from './report.ts';

interface FileResult {
  testFilePath: string;
  displayName?: { name: string };
  failureMessage?: string | null;
  testExecError?: { message?: string };
  testResults: {
    ancestorTitles: string[];
    title: string;
    status: string;
    failing?: boolean;
    failureMessages: string[];
  }[];
}

interface Totals {
  numTotalTestSuites: number;
  testResults: unknown[];
}

const FAILING_TITLE = /\.failing(?:\.each\b[\s\S]*?[)`])?\(\s*(['"`])(.*?)(?<!\\)\1/g;
const PLACEHOLDER = /%[a-z#]|\$\{.*?\}|\$[\w.#]+|\\./;

/** Before version 30, Jest reports a `test.failing` as an ordinary pass, so this finds their titles in the source. */
const failingTitlesIn = (file: string): RegExp[] =>
  [...(readText(file) ?? '').matchAll(FAILING_TITLE)].map(([, , title = '']) => {
    const literals = title.split(PLACEHOLDER).map((text) => text.replace(/\W/g, '\\$&'));
    return new RegExp(`^${literals.join('.*')}$`, 's');
  });

/** Jest loads this by its path, which `jest.ts` adds to the configuration. */
export default class JestReporter {
  readonly #report: TestReportWriter;

  constructor(_config: unknown, options: { takeReport(): TestReportWriter }) {
    this.#report = options.takeReport();
  }

  onTestResult(_test: unknown, result: FileResult): void {
    const { testFilePath: file, displayName, testExecError, testResults } = result;
    const project = displayName ? `[${displayName.name}]` : '';
    const failingTitles = testResults.some(({ failing }) => failing === undefined) ? failingTitlesIn(file) : [];
    for (const { ancestorTitles, title, status, failing, failureMessages } of testResults) {
      const isMeantToFail = failing ?? failingTitles.some((pattern) => pattern.test(title));
      const outcome = status === 'failed' ? 'failed' : status === 'passed' && !isMeantToFail ? 'passed' : 'skipped';
      const name = fullTestName([project, ...ancestorTitles, title]);
      this.#report.add({ file, name, outcome, message: failureMessages.join('\n') });
    }
    if (!testExecError || testExecError.message?.includes('must contain at least one test')) return;
    const printed = (result.failureMessage ?? '').replace(/^.*Test suite failed to run.*/m, '');
    // Skip Jest's general advice on syntax errors, which would fill all of the message that strut keeps.
    const message = printed.split(/^\s*Details:$/m).at(-1) || testExecError.message;
    const hasLoaded = testResults.length > 0 || /\bjest worker\b/i.test(printed);
    this.#report.add({ file, outcome: 'failed', message, loadError: !hasLoaded || undefined });
  }

  onRunComplete(_contexts: unknown, { numTotalTestSuites, testResults }: Totals): void {
    this.#report.end(testResults.length < numTotalTestSuites);
  }
}
