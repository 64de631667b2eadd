import { errorMessage } from '../../shared/errors.ts';
import type { Problem } from '../../shared/problem.ts';

/** What one check found. Only `fail` makes the doctor exit 1. */
export interface DoctorResult {
  check: string;
  status: 'ok' | 'warn' | 'fail' | 'off' | 'skipped';
  text: string;
  next?: string;
  /** What `--fix` runs. It must not lose data or weaken a rule. Returns a sentence that says what it did. */
  repair?(): string | Promise<string>;
}

export const ok = (check: string, text: string): DoctorResult => ({ check, status: 'ok', text });

export const skipped = (check: string, text: string): DoctorResult => ({ check, status: 'skipped', text });

export function warn(check: string, { problem, next }: Problem, repair?: DoctorResult['repair']): DoctorResult {
  return { check, status: 'warn', text: problem, next, repair };
}

export const fail: typeof warn = (...args) => ({ ...warn(...args), status: 'fail' });

export const hasFailure = (results: DoctorResult[]): boolean => results.some(({ status }) => status === 'fail');

/** Splits off the "Next: …" that ends strut's own error messages. `next` is used for an error that has none. */
export function errorToProblem(error: unknown, next = 'fix that, then run `strut doctor` again'): Problem {
  const [problem = '', given = next] = errorMessage(error).split(/\sNext: (?!.*\sNext: )/s);
  return { problem, next: given };
}

/** Runs a check, and turns an exception into a failure of that check, so that the other checks still run. */
export async function runDoctorCheck(
  check: string,
  run: () => DoctorResult[] | Promise<DoctorResult[]>,
): Promise<DoctorResult[]> {
  try {
    return await run();
  } catch (error) {
    return [fail(check, errorToProblem(error))];
  }
}
