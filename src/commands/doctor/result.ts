import { errorMessage } from '../../shared/errors.ts';
import type { Problem } from '../../shared/problem.ts';

/** What one check found. Only `fail` makes the doctor exit 1. */
export interface DoctorResult {
  check: string;
  status: 'ok' | 'warn' | 'fail' | 'off' | 'skipped';
  text: string;
  next?: string;
  /** Loses nothing and loosens nothing. Gives what it did. */
  repair?: Repair;
}

export type Repair = () => string | Promise<string>;

export const ok = (check: string, text: string): DoctorResult => ({ check, status: 'ok', text });

const unwell =
  (status: DoctorResult['status']) =>
  (check: string, { problem, next }: Problem, repair?: Repair): DoctorResult => ({
    check,
    status,
    text: problem,
    next,
    repair,
  });

export const warn = unwell('warn');

export const fail = unwell('fail');

export const hasFailure = (results: DoctorResult[]): boolean => results.some(({ status }) => status === 'fail');

/** strut's own errors end with their fix. */
export function errorToProblem(error: unknown, next = 'mend that, then run `strut doctor` again'): Problem {
  const [problem = '', given = next] = errorMessage(error).split(/\sNext: (?!.*\sNext: )/s);
  return { problem, next: given };
}

/** A check that breaks is a failure of that check, and the others go on. */
export async function runDoctorCheck(
  check: string,
  look: () => DoctorResult[] | Promise<DoctorResult[]>,
): Promise<DoctorResult[]> {
  try {
    return await look();
  } catch (error) {
    return [fail(check, errorToProblem(error))];
  }
}
