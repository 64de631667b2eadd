import { statSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Env } from '../../../shared/caller.ts';
import { listDir, readText, resolveRealPath } from '../../../shared/files.ts';
import { tryParseJson } from '../../../shared/json.ts';
import { splitLines } from '../../../shared/text.ts';
import { missingCodeResults } from './blocked-files.ts';
import { expandScripts } from './expand-scripts.ts';
import { injectReporters } from './inject-reporters.ts';
import { normaliseResults } from './normalise.ts';
import {
  ENV_ADDITIONS_FILE,
  type RawTestResult,
  REPORTS_DIR,
  type ReportLine,
  type RunnerReport,
  WORKING_DIRS_FILE,
} from './report-format.ts';
import type { TestReport } from './test-result.ts';
import { type FinishedCommand, TEST_RUNNERS, UNSUPPORTED_RUNNER_PATTERN } from './test-runners.ts';

const MAX_OUTPUT = 8 << 20;
const MAX_REPORT = 256 << 20;

interface TestCommand {
  command: string;
  cwd: string;
  env: Env;
  /** That of the copy, if it runs in one. */
  root: string;
  projectRoot: string;
}

function readReport(path: string): RunnerReport {
  const lines: ReportLine[] = splitLines(readText(path, MAX_REPORT) ?? '').flatMap((line) => tryParseJson(line) ?? []);
  const runner = lines.find((line) => 'started' in line)?.started;
  const results = lines.flatMap((line) => ('result' in line ? line.result : []));
  const end = lines.find((line) => 'ended' in line);
  if (end) return { runner, results, stoppedEarly: end.stoppedEarly };
  const crash: RawTestResult = { outcome: 'failed', message: `${runner} ended before it had reported every test.` };
  return { runner, results: [...results, crash], stoppedEarly: true };
}

/** `named` are the runners that the command's text names. */
async function reportsOf(dir: string, finished: FinishedCommand, named: string[]): Promise<RunnerReport[]> {
  const names = listDir(join(dir, REPORTS_DIR)).map(({ name }) => name);
  const reports = names.sort().map((name) => readReport(join(dir, REPORTS_DIR, name)));
  const readers = Object.entries(TEST_RUNNERS).flatMap(([name, { banner, read }]) =>
    read && (named.includes(name) || (!reports.length && banner.test(finished.output))) ? read : [],
  );
  const fromFiles = (await Promise.all([...new Set(readers)].map((read) => read(finished)))).flatMap((it) => it ?? []);
  // A runner without a reporter hands strut's environment on to its tests, and so to the runners that they start.
  return fromFiles.length ? [...fromFiles, ...reports.filter(({ runner = '' }) => named.includes(runner))] : reports;
}

/** Gathers each test's result from one run of a command. */
export class ResultCollector {
  /** Run the command with this. */
  readonly env: Env;
  #output = '';

  /** `dir` is an empty folder outside the project, which must last until `read` is done. */
  constructor(
    private readonly dir: string,
    private readonly run: TestCommand,
  ) {
    this.env = injectReporters(dir, run.env);
  }

  addOutput(text: string): void {
    this.#output += text;
    if (this.#output.length > 2 * MAX_OUTPUT) this.#output = this.#output.slice(-MAX_OUTPUT);
  }

  async read(hasPassed: boolean): Promise<TestReport> {
    const { dir, run } = this;
    const finished: FinishedCommand = {
      root: resolveRealPath(run.root),
      folders: [resolveRealPath(run.cwd), ...new Set(splitLines(readText(join(dir, WORKING_DIRS_FILE)) ?? ''))],
      output: stripVTControlCharacters(this.#output),
      startedMs: statSync(join(dir, ENV_ADDITIONS_FILE)).mtimeMs,
    };
    const text = expandScripts(run.command, finished.folders);
    const named = Object.entries(TEST_RUNNERS).filter(([, { command }]) => command.test(text));
    const reports = await reportsOf(
      dir,
      finished,
      named.map(([name]) => name),
    );
    const started = named.filter(([, { banner }]) => banner.test(finished.output));
    const neverStarted = !hasPassed && named.length > 0 && !started.length;
    if (!reports.length && !neverStarted) return {};

    const results = reports.flatMap((report) => report.results);
    if (!hasPassed) results.push(...missingCodeResults(finished, results));
    const tests = await normaliseResults(results, [finished.root, run.projectRoot], run.env);
    const isUnreached = started.some(([name, { read }]) => !read && !reports.some(({ runner }) => runner === name));
    return {
      tests,
      ...(reports.some(({ stoppedEarly }) => stoppedEarly) && { stoppedEarly: true }),
      ...((isUnreached || UNSUPPORTED_RUNNER_PATTERN.test(text)) && { hasUnknownRunner: true }),
    };
  }
}
