// This folder's code runs in the project's own processes, from a temporary folder. It is the runner's
// environment that it reads and changes, never strut's.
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

export const envAdditions: EnvAdditions = JSON.parse(readFileSync(join(__dirname, ENV_ADDITIONS_FILE), 'utf8'));

/** Whether runners that start here are the command's own, and not some that its tests start. */
export const isReportingEnabled = (): boolean =>
  env.NODE_OPTIONS?.includes(envAdditions.NODE_OPTIONS?.item ?? '') ?? false;

/** Gives tests the environment that they have without strut, so a runner that they start reports nothing. */
export const disableNestedReporting = (): void => removeEnvAdditions(env, envAdditions);

/** One runner's results. Lines are written at once, so a crash loses none. */
export class TestReportWriter {
  readonly #path = join(__dirname, REPORTS_DIR, `${Date.now()}-${process.pid}-${process.hrtime.bigint()}`);

  constructor(runner: string) {
    disableNestedReporting();
    this.#write({ started: runner });
  }

  #write(line: ReportLine): void {
    appendFileSync(this.#path, `${JSON.stringify(line)}\n`);
  }

  add(result: RawTestResult): void {
    this.#write({ result });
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
