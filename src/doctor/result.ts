import { messageOf } from '../base/errors.ts';
import type { Problem } from '../base/problem.ts';

/** What one check found. Only `fail` makes the doctor exit 1. */
export interface Result {
  check: string;
  status: 'ok' | 'warn' | 'fail' | 'off' | 'skipped';
  text: string;
  next?: string;
  /** Loses nothing and loosens nothing. Gives what it did. */
  repair?: Repair;
}

export type Repair = () => string | Promise<string>;

export const ok = (check: string, text: string): Result => ({ check, status: 'ok', text });

const unwell =
  (status: Result['status']) =>
  (check: string, { problem, next }: Problem, repair?: Repair): Result => ({
    check,
    status,
    text: problem,
    next,
    repair,
  });

export const warn = unwell('warn');

export const fail = unwell('fail');

export const hasFailure = (results: Result[]): boolean => results.some(({ status }) => status === 'fail');

/** strut's own errors end with their fix. */
export function problemIn(error: unknown, next = 'mend that, then run `strut doctor` again'): Problem {
  const [problem = '', given = next] = messageOf(error).split(/\sNext: (?!.*\sNext: )/s);
  return { problem, next: given };
}

/** A check that breaks is a failure of that check, and the others go on. */
export async function attempt(check: string, look: () => Result[] | Promise<Result[]>): Promise<Result[]> {
  try {
    return await look();
  } catch (error) {
    return [fail(check, problemIn(error))];
  }
}
