// The code in this folder runs inside the project's own processes, from a temporary folder. So the environment
// that it reads and changes is the test runner's, never strut's.
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { env } from 'node:process';
import { inspect } from 'node:util';
import {
  ENV_ADDITIONS_FILE,
  type EnvAdditions,
  type RawTestResult,
  REPORTS_DIR,
  type ReportLine,
  removeEnvAdditions,
} from '../report-format.ts';
import { exitWithZero, focus } from './focus.ts';

export const envAdditions: EnvAdditions = JSON.parse(readFileSync(join(__dirname, ENV_ADDITIONS_FILE), 'utf8'));

/** False inside a test, so that a runner which a test starts is not mistaken for the command's own. */
export const isReportingEnabled = (): boolean =>
  env.NODE_OPTIONS?.includes(envAdditions.NODE_OPTIONS?.item ?? '') ?? false;

/** Removes strut's variables before the tests run, so that a runner which they start reports nothing. */
export const disableNestedReporting = (): void => removeEnvAdditions(env, envAdditions);

/** Writes one runner's results. Each line is written immediately, so a crash loses none. */
export class TestReportWriter {
  readonly #path = join(__dirname, REPORTS_DIR, `${Date.now()}-${process.pid}-${process.hrtime.bigint()}`);
  resultCount = 0;

  constructor(runner: string) {
    disableNestedReporting();
    this.#write({ started: runner });
    // A runner that fails without any result, as in its global setup, has only its exit code to say so.
    if (focus) exitWithZero(() => this.resultCount > 0);
  }

  #write(line: ReportLine): void {
    appendFileSync(this.#path, `${JSON.stringify(line)}\n`);
  }

  add(result: RawTestResult): void {
    this.resultCount++;
    this.#write({ result });
  }

  markAsTodoFrom(index: number): void {
    this.#write({ todoFrom: index });
  }

  end(stoppedEarly = false): void {
    this.#write({ ended: true, stoppedEarly });
  }
}

/** Tests can throw anything, and runners pass errors on as plain objects. */
export function formatTestError(error: unknown): string {
  const { name = 'Error', message } = Object(error);
  if (typeof message === 'string') return `${name}: ${message}`;
  return typeof error === 'string' ? error : inspect(error);
}
