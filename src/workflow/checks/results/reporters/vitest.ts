// Reads Vitest's own state as it exits. A `--reporter` flag would replace the configured reporters.
import Module from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { fullTestName, type RawTestResult } from '../report-format.ts';
import { focus, isSelected } from './focus.ts';
import { disableNestedReporting, formatTestError, TestReportWriter } from './report.ts';

interface Task {
  name: string;
  mode: string;
  fails?: boolean;
  tasks?: Task[];
  result?: { state: string; errors?: unknown[] };
}

interface Config {
  bail?: number;
  dangerouslyIgnoreUnhandledErrors?: boolean;
  passWithNoTests?: boolean;
  shard?: unknown;
  coverage?: { enabled?: boolean };
  typecheck?: { include?: string[] };
}

/** Before Vitest 3, a file to run is a pair of its project and its path. */
type Specification = { moduleId?: string; 1?: string };

interface Vitest {
  config: Config;
  projects?: { config: Config; globTestFiles(...args: unknown[]): Promise<string[] | { testFiles: string[] }> }[];
  state: {
    getFiles(): (Task & { filepath: string; projectName?: string })[];
    getUnhandledErrors(): { VITEST_TEST_PATH?: string }[];
  };
}

function* resultsOf(task: Task, names: string[]): Generator<RawTestResult> {
  const name = fullTestName(names);
  const { state, errors = [] } = task.result ?? {};
  const message = errors.map(formatTestError).join('\n');
  if (task.tasks) {
    if (state === 'fail' && message) yield { name, outcome: 'failed', message };
    for (const child of task.tasks) yield* resultsOf(child, [...names, child.name]);
  } else if (state === 'fail') yield { name, outcome: 'failed', message };
  else if (state === 'run') yield { name, outcome: 'failed', message: 'The worker ended during this test.' };
  else if (state || task.mode !== 'run')
    yield { name, outcome: state === 'pass' && !task.fails ? 'passed' : 'skipped' };
}

function writeResults({ state, config }: Vitest, report: TestReportWriter): void {
  let failures = 0;
  const files = state.getFiles();
  const paths = files.map(({ filepath }) => filepath);
  for (const file of files) {
    // Name the project only if a file is in several. An unnamed one gets its folder's name, which differs in a copy.
    const isShared = paths.indexOf(file.filepath) !== paths.lastIndexOf(file.filepath);
    const project = isShared && file.projectName ? [`[${file.projectName}]`] : [];
    for (const result of resultsOf(file, project)) {
      if (result.message?.includes('No test suite found in file')) continue;
      if (result.outcome === 'failed') failures++;
      report.add({ ...result, file: file.filepath, loadError: !file.tasks?.length || undefined });
    }
  }
  const unhandled = config.dangerouslyIgnoreUnhandledErrors ? [] : state.getUnhandledErrors();
  for (const error of unhandled) {
    const message = formatTestError(error);
    report.add({ file: error.VITEST_TEST_PATH, name: 'unhandled error', outcome: 'failed', message });
  }
  report.end(failures >= (config.bail || Number.POSITIVE_INFINITY));
}

function applyFocus(vitest: Vitest): void {
  const { projects = [] } = vitest;
  for (const { config } of [vitest, ...projects]) {
    Object.assign(config, { bail: 0, passWithNoTests: true });
    if (config.coverage) config.coverage.enabled = false;
    // Not `enabled`: without that, `--typecheck.only` would run the ordinary tests.
    if (config.typecheck) config.typecheck.include = [];
  }
  Object.defineProperty(vitest, 'coverageProvider', { value: null, writable: true });
  // Fewer files would be dealt to other shards, so with shards only the sequencer leaves files out.
  for (const project of vitest.config.shard ? [] : projects) {
    const { globTestFiles } = project;
    project.globTestFiles = async (...args) => {
      const found = await globTestFiles.apply(project, args);
      return Array.isArray(found)
        ? found.filter(isSelected)
        : { ...found, testFiles: found.testFiles.filter(isSelected) };
    };
  }
}

/** Vitest does not export its instance, but passes it to its built-in reporters and to its sequencer. */
async function findInstance(dist: string, found: (vitest: Vitest) => void): Promise<void> {
  const load = (file: string) => import(`${pathToFileURL(join(dist, file))}`);
  const api = await load('node.js');
  const reporters = api.ReportersMap ?? (await load('reporters.js')).ReportersMap;
  for (const { prototype } of Object.values<{ prototype: Record<string, unknown> }>(reporters)) {
    const onInit = prototype.onInit as ((vitest: Vitest) => unknown) | undefined;
    prototype.onInit = function (vitest: Vitest) {
      found(vitest);
      return onInit?.call(this, vitest);
    };
  }
  const { sort } = api.BaseSequencer.prototype;
  api.BaseSequencer.prototype.sort = function (files: Specification[], ...rest: unknown[]) {
    found(this.ctx);
    return sort.call(
      this,
      files.filter((it) => isSelected(it.moduleId ?? it[1] ?? '')),
      ...rest,
    );
  };
}

/** `main` is the real path of Vitest's program, which Node is about to run. */
export function instrumentVitest(main: string): void {
  disableNestedReporting();
  // A script that asks for watch mode gets it even in CI, and would never end.
  const args = process.argv.slice(2).filter((arg) => !['--watch', '-w'].includes(arg));
  process.argv.splice(
    2,
    Infinity,
    ...args.map((arg, at) => (at === 0 && ['watch', 'dev'].includes(arg) ? 'run' : arg)),
  );
  let report: TestReportWriter | undefined;
  const { runMain } = Module;
  Module.runMain = (...args) => {
    findInstance(join(dirname(main), 'dist'), (vitest) => {
      if (report) return;
      report = new TestReportWriter('Vitest');
      process.on('exit', writeResults.bind(null, vitest, report));
      if (focus) applyFocus(vitest);
    })
      // A version with different internals still runs, and counts as an unknown runner.
      .catch(() => {})
      .then(() => runMain(...args));
  };
}
