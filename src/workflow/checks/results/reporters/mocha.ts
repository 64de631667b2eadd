// Listens to Mocha's runner, since Mocha takes only one reporter.
import type { EventEmitter } from 'node:events';
import { resolve } from 'node:path';
import { fullTestName } from '../report-format.ts';
import { formatTestError, isReportingEnabled, TestReportWriter } from './report.ts';

interface Runnable {
  file?: string;
  type?: string;
  parent?: Runnable;
  titlePath(): string[];
}

interface Mocha {
  suite: EventEmitter;
  options: { bail?: boolean };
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

export function instrumentMocha<T extends { prototype: Mocha }>(exported: T): T {
  const { loadFilesAsync, run } = exported.prototype;
  const reports = new WeakMap<Mocha, TestReportWriter>();
  const reportFor = (mocha: Mocha) => {
    if (isReportingEnabled()) reports.set(mocha, new TestReportWriter('Mocha'));
    return reports.get(mocha);
  };
  exported.prototype.loadFilesAsync = async function (...args) {
    const report = reportFor(this);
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
