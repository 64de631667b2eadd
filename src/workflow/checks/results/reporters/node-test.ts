// Listens to node:test's event stream. A `--test-reporter` flag would replace the default reporter,
// and clash with a script's own.
import { ChildProcess } from 'node:child_process';
import { resolve } from 'node:path';
import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { fullTestName, type RawTestResult } from '../report-format.ts';
import { exitWithZero, focus, isSelected } from './focus.ts';
import { formatTestError, isReportingEnabled, TestReportWriter } from './report.ts';

interface TestEvent {
  name: string;
  nesting: number;
  file?: string;
  message?: string;
  skip?: unknown;
  todo?: unknown;
  expectFailure?: unknown;
  details?: { type?: string; error?: { failureType?: string; cause?: unknown } };
}

interface SpawnOptions {
  file: string;
  args: string[];
  cwd?: string;
  envPairs?: string[];
}

const pathOf = (file: string) => (file.startsWith('file:') ? fileURLToPath(file) : resolve(file));

/** Node prints a line of source code before an uncaught error. This drops everything before the error's name. */
const fromErrorName = (printed: string) => printed.slice(Math.max(0, printed.search(/^\w*Error\b/m)));

class Listener {
  readonly #report = new TestReportWriter('node:test');
  readonly #runningTests: { name: string; hasChildren: boolean; firstResult: number }[] = [];
  readonly #printed = new Map<string | undefined, string>();
  readonly #loaded = new Set<string | undefined>();
  #hasPendingTests = false;
  #runsFilesInChildren = false;

  constructor() {
    process.on('exit', (code) => {
      if (code === 0 || !this.#hasPendingTests) this.#report.end();
    });
    if (focus) this.#focus();
  }

  /** Node finds the files as usual and starts a process for each. One that is not selected gets an empty one instead. */
  #focus(): void {
    exitWithZero();
    const prototype = ChildProcess.prototype as ChildProcess & { spawn(options: SpawnOptions): unknown };
    const { spawn } = prototype;
    const focused = (options: SpawnOptions): SpawnOptions => {
      const { args, cwd = '', envPairs = [] } = options;
      if (!envPairs.some((pair) => pair.startsWith('NODE_TEST_CONTEXT='))) return options;
      this.#runsFilesInChildren = true;
      if (!args.some((arg) => isSelected(resolve(cwd, arg)) || arg === '--test'))
        return { ...options, file: '/bin/sh', args: ['sh', '-c', 'true'] };
      return { ...options, envPairs: envPairs.filter((pair) => !pair.startsWith('NODE_V8_COVERAGE=')) };
    };
    prototype.spawn = function (options) {
      return spawn.call(this, focused(options));
    };
  }

  on(type: string, event: TestEvent): void {
    const file = event.file && pathOf(event.file);
    // node:test reports a file as a test if the file has no tests, or fails outside them.
    const isFile = event.nesting === 0 && event.name !== undefined && resolve(event.name) === file;
    if (type === 'test:enqueue') this.#hasPendingTests = true;
    if (type === 'test:plan' && event.nesting === 0) this.#hasPendingTests = false;
    if (type === 'test:stderr' || type === 'test:diagnostic') {
      this.#printed.set(file, `${this.#printed.get(file) ?? ''}${event.message}`.slice(-20_000));
    } else if (type === 'test:enqueue' && !isFile) {
      this.#loaded.add(file);
    } else if (type === 'test:start') {
      this.#runningTests.length = event.nesting;
      for (const parent of this.#runningTests) if (parent) parent.hasChildren = true;
      this.#runningTests.push({ name: event.name, hasChildren: false, firstResult: this.#report.resultCount });
    } else if (type === 'test:pass' || type === 'test:fail') {
      const result = isFile ? this.#fileResult(event, file) : this.#testResult(event);
      // A selected file's process may also run tests that a helper file declares.
      const isWanted = !file || isSelected(file) || (this.#runsFilesInChildren && !isFile);
      if (result && isWanted) this.#report.add({ ...result, file });
    }
  }

  #fileResult({ details }: TestEvent, file?: string): RawTestResult {
    if (!details?.error) return { outcome: 'passed' };
    const hasExited = details.error.failureType === 'testCodeFailure';
    const message = (hasExited && fromErrorName(this.#printed.get(file) ?? '')) || formatTestError(details.error);
    // A plain script of assertions declares no test, so a failed assertion shows that it loaded and ran.
    const hasRun = this.#loaded.has(file) || /^AssertionError\b/m.test(message);
    return { outcome: 'failed', message, loadError: (hasExited && !hasRun) || undefined };
  }

  #testResult(event: TestEvent): RawTestResult | undefined {
    const { name: testName, nesting, skip, todo, expectFailure, details = {} } = event;
    const name = fullTestName([...this.#runningTests.slice(0, nesting).map((parent) => parent.name), testName]);
    const { error, type } = details;
    const isSet = (flag: unknown) => flag !== undefined && flag !== false;
    const running = this.#runningTests[nesting];
    // Node 20 does not pass `todo` on to a suite's tests, and reports the suite after them.
    if (isSet(todo) && running?.hasChildren) this.#report.markAsTodoFrom(running.firstResult);
    if (isSet(skip) || isSet(todo) || (expectFailure && !error)) return { name, outcome: 'skipped' };
    if (error && error.failureType !== 'subtestsFailed')
      return { name, outcome: 'failed', message: formatTestError(error.cause ?? error) };
    return type === 'suite' || running?.hasChildren ? undefined : { name, outcome: 'passed' };
  }
}

/** Covers `node --test`, a test file that is run by itself, and `run()`. */
export function instrumentNodeTest(): void {
  let listener = process.execArgv.includes('--test') ? new Listener() : undefined;
  let firstStream: Readable | undefined;
  const emit: (this: Readable, ...args: never[]) => boolean = Readable.prototype.emit;
  Readable.prototype.emit = function (this: Readable, ...args: unknown[]) {
    const [type, event] = args;
    if (typeof type === 'string' && type.startsWith('test:') && this.constructor.name === 'TestsStream') {
      if (isReportingEnabled()) listener ??= new Listener();
      firstStream ??= this;
      if (firstStream === this && event) listener?.on(type, event as TestEvent);
    }
    return emit.apply(this, args as never[]);
  };
}
