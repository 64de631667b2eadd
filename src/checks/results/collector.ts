import { statSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Env } from '../../base/caller.ts';
import { listDir, readText, realLocation } from '../../base/files.ts';
import { parseJson } from '../../base/json.ts';
import { linesOf } from '../../base/text.ts';
import { injectReporters } from './injection.ts';
import { normalise } from './normalise.ts';
import { ADDITIONS, FOLDERS, type RawResult, REPORTS, type ReportLine } from './report-format.ts';
import { type FinishedCommand, RUNNERS } from './runners.ts';
import { scriptText } from './script-text.ts';
import { missingCodeIn } from './static-errors.ts';
import type { TestReport } from './test-result.ts';

const MAX_OUTPUT = 8 << 20;

function readReport(path: string): { results: RawResult[]; stoppedEarly: boolean } {
  const lines: ReportLine[] = linesOf(readText(path) ?? '').flatMap((line) => parseJson(line) ?? []);
  const results = lines.flatMap((line) => ('result' in line ? line.result : []));
  const end = lines.find((line) => 'ended' in line);
  if (end) return { results, stoppedEarly: end.stoppedEarly };
  const name = lines.find((line) => 'started' in line)?.started;
  const crash: RawResult = { name, outcome: 'failed', message: 'The runner ended before it had reported every test.' };
  return { results: [...results, crash], stoppedEarly: true };
}

/** Gathers each test's result from one run of a command. */
export class ResultCollector {
  /** Run the command with this. */
  readonly env: Env;
  #output = '';

  /** `dir` is an empty folder outside the project, which must last until `read` is done. */
  constructor(
    private readonly dir: string,
    private readonly run: { command: string; root: string; cwd: string; env: Env },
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
    const named = Object.values(RUNNERS).filter(({ command }) => command.test(text));
    const names = listDir(join(dir, REPORTS)).map(({ name }) => name);
    const reports = names.sort().map((name) => readReport(join(dir, REPORTS, name)));
    let results = reports.flatMap((report) => report.results);
    for (const { read } of named) results = results.concat((await read?.(finished)) ?? []);

    if (!reports.length && !results.length) {
      const neverStarted = !hasPassed && named.length && !named.some(({ banner }) => banner.test(finished.output));
      if (!neverStarted) return {};
    }
    // Once a test has failed, such lines in the output may be that test's own.
    if (!hasPassed && results.every(({ outcome }) => outcome !== 'failed')) results.push(...missingCodeIn(finished));
    const tests = await normalise(results, finished.root, run.env);
    return { tests, ...(reports.some(({ stoppedEarly }) => stoppedEarly) && { stoppedEarly: true }) };
  }
}
