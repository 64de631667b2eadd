import { shellJoin } from './text.ts';

/** An unmet condition, and the one thing to do about it. */
export interface Problem {
  /** What is wrong, as full sentences. */
  problem: string;
  /** Follows "Next: ". Build it with `run` or `write`, so that every instruction reads alike. */
  next: string;
}

export const run = (...words: string[]): string => `run \`${shellJoin(...words)}\``;

export const write = (path: string, what: string): string => `write \`${path}\` with ${what}`;

export const formatProblem = ({ problem, next }: Problem): string =>
  `${problem}${problem.endsWith('\n') ? '' : ' '}Next: ${next}`;
