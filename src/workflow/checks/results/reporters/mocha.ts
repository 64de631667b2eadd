// Listens to Mocha's runner, since Mocha takes only one reporter.
import type { EventEmitter } from 'node:events';
import { resolve } from 'node:path';
import { fullTestName } from '../report-format.ts';
import { exitWithZero, focus, isSelected } from './focus.ts';
import { formatTestError, isReportingEnabled, TestReportWriter } from './report.ts';

interface Runnable {
  file?: string;
  type?: string;
  parent?: Runnable;
  titlePath(): string[];
}

interface Suite extends EventEmitter {
  suites: Suite[];
  tests: Runnable[];
  _onlyTests: Runnable[];
  bail(bails: boolean): void;
  hasOnly(): boolean;
  filterOnly(): void;
}

interface Mocha {
  suite: Suite;
  files: string[];
  options: { bail?: boolean; failZero?: boolean; parallel?: boolean; ui?: string };
  ui(name?: string): void;
  loadFilesAsync(...args: unknown[]): Promise<void>;
  run(...args: unknown[]): EventEmitter;
}

type FileRunner = (file: string) => Promise<void>;

/** In parallel mode, Mocha reports a file that did not load as an uncaught error, without the file. */
const fileOfLoadError = new Map<unknown, string>();

function listen(runner: EventEmitter, report: TestReportWriter, bails = false): void {
  let stoppedEarly = false;
  const add = (outcome: 'passed' | 'failed' | 'skipped') => (test: Runnable, error?: unknown) => {
    const message = outcome === 'failed' ? formatTestError(error) : undefined;
    if (fileOfLoadError.has(error)) report.add({ file: fileOfLoadError.get(error), outcome, message, loadError: true });
    else report.add({ file: test.file ?? test.parent?.file, name: fullTestName(test.titlePath()), outcome, message });
    // After a hook fails, Mocha reports nothing for the rest of its suite.
    if (outcome === 'failed') stoppedEarly ||= bails || test.type === 'hook';
  };
  runner.on('pass', add('passed')).on('fail', add('failed')).on('pending', add('skipped'));
  // Must run first, as Mocha's own listener exits the process under `--exit`.
  runner.prependListener('end', () => report.end(stoppedEarly));
}

/** Loads the files one by one, so that one which fails does not stop the others. Returns those that failed. */
async function loadEachFile(mocha: Mocha, load: () => Promise<void>, report: TestReportWriter): Promise<string[]> {
  const { files } = mocha;
  const failed: string[] = [];
  // A file that is not selected is loaded too, as it may set up the others or hold a `.only`.
  for (const file of files.some(isSelected) ? files : []) {
    mocha.files = [file];
    await load().catch((error) => {
      failed.push(resolve(file));
      if (isSelected(file)) report.add({ file, outcome: 'failed', message: formatTestError(error), loadError: true });
      // After an error inside `describe`, the old interface would put all later suites into that one.
      mocha.ui(mocha.options.ui);
    });
  }
  mocha.files = files.filter(isSelected);
  return failed;
}

function applyFocus(mocha: Mocha, notLoaded: string[] = []): void {
  Object.assign(mocha.options, { bail: false, failZero: false });
  if (mocha.options.parallel) mocha.files = mocha.files.filter(isSelected);
  const isWanted = ({ file }: Runnable) => !file || (isSelected(file) && !notLoaded.includes(file));
  const prune = (suite: Suite) => {
    suite.bail(false);
    suite.tests = suite.tests.filter(isWanted);
    suite._onlyTests = suite._onlyTests.filter(isWanted);
    suite.suites.forEach(prune);
  };
  if (mocha.suite.hasOnly()) mocha.suite.filterOnly();
  prune(mocha.suite);
}

/** Mocha's command line exits with 1 during this search if it finds no file. */
export function instrumentMochaFileSearch(search: (...args: unknown[]) => unknown): typeof search {
  if (!focus || !isReportingEnabled() || typeof search !== 'function') return search;
  let isSearching = false;
  exitWithZero(() => isSearching);
  return (...args) => {
    isSearching = true;
    try {
      return search(...args);
    } finally {
      isSearching = false;
    }
  };
}

export function instrumentMocha<T extends { prototype: Mocha }>(exported: T): T {
  const { loadFilesAsync, run } = exported.prototype;
  const reports = new WeakMap<Mocha, TestReportWriter>();
  const notLoaded = new WeakMap<Mocha, string[]>();
  const reportFor = (mocha: Mocha) => {
    if (isReportingEnabled()) reports.set(mocha, new TestReportWriter('Mocha'));
    return reports.get(mocha);
  };
  exported.prototype.loadFilesAsync = async function (...args) {
    const report = reportFor(this);
    if (report && focus) {
      notLoaded.set(this, await loadEachFile(this, () => loadFilesAsync.apply(this, args), report));
      return;
    }
    let file: string | undefined;
    this.suite.on('pre-require', (_globals, path) => {
      file = path;
    });
    try {
      await loadFilesAsync.apply(this, args);
    } catch (error) {
      report?.add({ file, outcome: 'failed', message: formatTestError(error), loadError: true });
      report?.end(true);
      throw error;
    }
  };
  exported.prototype.run = function (...args) {
    const report = reportFor(this);
    if (report && focus) applyFocus(this, notLoaded.get(this));
    const runner = run.apply(this, args);
    if (report) listen(runner, report, this.options.bail);
    return runner;
  };
  return exported;
}

export function instrumentParallelMocha<T extends { prototype: { _createFileRunner(...args: unknown[]): FileRunner } }>(
  exported: T,
): T {
  const create = exported.prototype._createFileRunner;
  exported.prototype._createFileRunner = function (...args) {
    const run = create.apply(this, args);
    return (file) =>
      run(file).catch((error) => {
        fileOfLoadError.set(error, resolve(file));
        throw error;
      });
  };
  return exported;
}
