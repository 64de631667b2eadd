// This folder's code runs in the project's own processes, from a temporary folder. It is the runner's
// environment that it reads and changes, never strut's.
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { env } from 'node:process';
import { inspect } from 'node:util';
import {
  ADDITIONS,
  type Additions,
  type RawResult,
  REPORTS,
  type ReportLine,
  removeAdditions,
} from '../report-format.ts';

export const additions: Additions = JSON.parse(readFileSync(join(__dirname, ADDITIONS), 'utf8'));

/** Whether runners that start here are the command's own, and not some that its tests start. */
export const isOutsideTests = (): boolean => env.NODE_OPTIONS?.includes(additions.NODE_OPTIONS?.item ?? '') ?? false;

/** Gives tests the environment that they have without strut, so a runner that they start reports nothing. */
export const enterTests = (): void => removeAdditions(env, additions);

/** One runner's results. Lines are written at once, so a crash loses none. */
export class Report {
  readonly #path = join(__dirname, REPORTS, `${Date.now()}-${process.pid}-${process.hrtime.bigint()}`);

  constructor(runner: string) {
    enterTests();
    this.#write({ started: runner });
  }

  #write(line: ReportLine): void {
    appendFileSync(this.#path, `${JSON.stringify(line)}\n`);
  }

  add(result: RawResult): void {
    this.#write({ result });
  }

  end(stoppedEarly = false): void {
    this.#write({ ended: true, stoppedEarly });
  }
}

/** Tests can throw anything, and runners pass errors on as plain objects. */
export function messageOf(error: unknown): string {
  const { name = 'Error', message } = Object(error);
  if (typeof message === 'string') return `${name}: ${message}`;
  return typeof error === 'string' ? error : inspect(error);
}
