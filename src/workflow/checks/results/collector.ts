// Collects each test's result from one run of a test command.
import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { BashExit, Env } from '../../../shared/caller.ts';
import { listDir, readText, resolveRealPath, statOf } from '../../../shared/files.ts';
import { tryParseJson } from '../../../shared/json.ts';
import { withTempFolder } from '../../../shared/temp-folder.ts';
import { splitLines } from '../../../shared/text.ts';
import { staticCheckErrors } from './diagnostics.ts';
import { expandScripts } from './expand-scripts.ts';
import { injectReporters } from './inject-reporters.ts';
import { isMissingCodeError } from './missing-code/index.ts';
import { normaliseResults } from './normalise.ts';
import {
  ENV_ADDITIONS_FILE,
  type FinishedCommand,
  loadErrorResults,
  type RawTestResult,
  REPORTS_DIR,
  type ReportLine,
  type RunnerReport,
  WORKING_DIRS_FILE,
} from './report-format.ts';
import type { TestReport } from './test-result.ts';
import { TEST_RUNNERS, UNSUPPORTED_RUNNER_PATTERN } from './test-runners.ts';

const MAX_OUTPUT = 8 << 20;
const MAX_REPORT = 256 << 20;

interface TestCommand {
  command: string;
  cwd: string;
  env: Env;
  /** The root of the copy if it runs in one, and otherwise the same as `projectRoot`. */
  root: string;
  projectRoot: string;
  focus?: { files?: readonly string[] };
  /** Where the reporters write, if the command cannot write the usual temporary folder. */
  tmpDir?: string;
}

function readReport(path: string): RunnerReport {
  const lines: ReportLine[] = splitLines(readText(path, MAX_REPORT) ?? '').flatMap((line) => tryParseJson(line) ?? []);
  const runner = lines.find((line) => 'started' in line)?.started;
  const results: RawTestResult[] = [];
  for (const line of lines) {
    if ('result' in line) results.push(line.result);
    else if ('todoFrom' in line)
      for (const result of results.slice(line.todoFrom)) if (result.outcome === 'passed') result.outcome = 'skipped';
  }
  const end = lines.find((line) => 'ended' in line);
  if (end) return { runner, results, stoppedEarly: end.stoppedEarly };
  const crash: RawTestResult = { outcome: 'failed', message: `${runner} ended before it had reported every test.` };
  return { runner, results: [...results, crash], stoppedEarly: true };
}

/** Reads the reports in `dir` and those that build tools wrote. `named` lists the runners that the command mentions. */
async function readReports(dir: string, finished: FinishedCommand, named: string[]): Promise<RunnerReport[]> {
  const names = listDir(join(dir, REPORTS_DIR)).map(({ name }) => name);
  const reports = names.sort().map((name) => readReport(join(dir, REPORTS_DIR, name)));
  const readers = Object.entries(TEST_RUNNERS).flatMap(([name, { banner, read }]) =>
    read && (named.includes(name) || (!reports.length && banner.test(finished.output))) ? read : [],
  );
  const fromFiles = (await Promise.all([...new Set(readers)].map((read) => read(finished)))).flatMap((it) => it ?? []);
  // A build tool passes strut's variables on to its tests, so ignore the reports of runners that those tests started.
  return fromFiles.length ? [...fromFiles, ...reports.filter(({ runner = '' }) => named.includes(runner))] : reports;
}

/**
 * A type checker or linter that runs before the tests fails when a test uses code that is not written yet, and the
 * runner never starts. Returns a load error for each such file not already `reported`. Other findings are ignored.
 */
function missingCodeResults({ output, folders, root }: FinishedCommand, reported: RawTestResult[]): RawTestResult[] {
  const known = new Set(reported.map(({ file }) => file));
  const latestFirst = folders.toReversed();
  const located = staticCheckErrors(output).flatMap(([path, message]) => {
    const file = latestFirst.map((dir) => resolve(dir, path)).find((candidate) => statOf(candidate));
    return file && !known.has(file) ? [[file, message] as const] : [];
  });
  return loadErrorResults(located).filter(({ file = '', message = '' }) => isMissingCodeError(message, file, root));
}

async function readResults(dir: string, run: TestCommand, output: string, hasPassed: boolean): Promise<TestReport> {
  const finished: FinishedCommand = {
    root: resolveRealPath(run.root),
    folders: [resolveRealPath(run.cwd), ...new Set(splitLines(readText(join(dir, WORKING_DIRS_FILE)) ?? ''))],
    output: stripVTControlCharacters(output),
    startedMs: statSync(join(dir, ENV_ADDITIONS_FILE)).mtimeMs,
  };
  const scripts = expandScripts(run.command, finished.folders);
  const named = Object.keys(TEST_RUNNERS).filter((name) => TEST_RUNNERS[name]?.command.test(scripts));
  const reports = await readReports(dir, finished, named);
  const started = named.filter((name) => TEST_RUNNERS[name]?.banner.test(finished.output));
  const neverStarted = !hasPassed && named.length > 0 && !started.length;
  if (!reports.length && !neverStarted) return {};

  const results = reports.flatMap((report) => report.results);
  if (!hasPassed) results.push(...missingCodeResults(finished, results));
  const lacksReport = started.some((name) => !TEST_RUNNERS[name]?.read && !reports.some((it) => it.runner === name));
  return {
    tests: await normaliseResults(results, [finished.root, run.projectRoot], run.env),
    ...(reports.some(({ stoppedEarly }) => stoppedEarly) && { stoppedEarly: true }),
    ...((lacksReport || UNSUPPORTED_RUNNER_PATTERN.test(scripts)) && { hasUnknownRunner: true }),
  };
}

/** `spawn` runs the command, in an environment that loads strut's reporters, and passes on all that it prints. */
export const runCollectingResults = (
  run: TestCommand,
  spawn: (env: Env, onOutput: (text: string) => void) => Promise<BashExit>,
): Promise<BashExit & TestReport> =>
  withTempFolder(async (dir) => {
    let output = '';
    const root = resolveRealPath(run.root);
    const focus = run.focus && { root, files: run.focus.files?.map((file) => resolveRealPath(join(root, file))) };
    const exit = await spawn(injectReporters(dir, run.env, focus), (text) => {
      output += text;
      if (output.length > 2 * MAX_OUTPUT) output = output.slice(-MAX_OUTPUT);
    });
    return { ...exit, ...(await readResults(dir, run, output, exit.exitCode === 0)) };
  }, run.tmpDir);
