import { statSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Env } from '../../base/caller.ts';
import { listDir, readText, realLocation } from '../../base/files.ts';
import { parseJson } from '../../base/json.ts';
import { linesOf } from '../../base/text.ts';
import { blockedFiles } from './blocked-files.ts';
import { injectReporters } from './injection.ts';
import { normalise } from './normalise.ts';
import { ADDITIONS, FOLDERS, type RawResult, REPORTS, type ReportLine, type RunnerReport } from './report-format.ts';
import { type FinishedCommand, RUNNERS, UNKNOWN_RUNNER } from './runners.ts';
import { scriptText } from './script-text.ts';
import type { TestReport } from './test-result.ts';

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
  const lines: ReportLine[] = linesOf(readText(path, MAX_REPORT) ?? '').flatMap((line) => parseJson(line) ?? []);
  const runner = lines.find((line) => 'started' in line)?.started;
  const results = lines.flatMap((line) => ('result' in line ? line.result : []));
  const end = lines.find((line) => 'ended' in line);
  if (end) return { runner, results, stoppedEarly: end.stoppedEarly };
  const crash: RawResult = { outcome: 'failed', message: `${runner} ended before it had reported every test.` };
  return { runner, results: [...results, crash], stoppedEarly: true };
}

/** `named` are the runners that the command's text names. */
async function reportsOf(dir: string, finished: FinishedCommand, named: string[]): Promise<RunnerReport[]> {
  const names = listDir(join(dir, REPORTS)).map(({ name }) => name);
  const reports = names.sort().map((name) => readReport(join(dir, REPORTS, name)));
  const readers = Object.entries(RUNNERS).flatMap(([name, { banner, read }]) =>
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
      root: realLocation(run.root),
      folders: [realLocation(run.cwd), ...new Set(linesOf(readText(join(dir, FOLDERS)) ?? ''))],
      output: stripVTControlCharacters(this.#output),
      startedMs: statSync(join(dir, ADDITIONS)).mtimeMs,
    };
    const text = scriptText(run.command, finished.folders);
    const named = Object.entries(RUNNERS).filter(([, { command }]) => command.test(text));
    const reports = await reportsOf(
      dir,
      finished,
      named.map(([name]) => name),
    );
    const started = named.filter(([, { banner }]) => banner.test(finished.output));
    const neverStarted = !hasPassed && named.length > 0 && !started.length;
    if (!reports.length && !neverStarted) return {};

    const results = reports.flatMap((report) => report.results);
    if (!hasPassed) results.push(...blockedFiles(finished, results));
    const tests = await normalise(results, [finished.root, run.projectRoot], run.env);
    const isUnreached = started.some(([name, { read }]) => !read && !reports.some(({ runner }) => runner === name));
    return {
      tests,
      ...(reports.some(({ stoppedEarly }) => stoppedEarly) && { stoppedEarly: true }),
      ...((isUnreached || UNKNOWN_RUNNER.test(text)) && { hasUnknownRunner: true }),
    };
  }
}
