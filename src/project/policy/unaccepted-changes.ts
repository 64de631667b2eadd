// Messages about policy loosenings that no person has accepted.
import type { Problem } from '../../shared/problem.ts';
import { sample, terminalSafe } from '../../shared/text.ts';
import type { PolicyChange } from './compare.ts';

/** A command or a pattern may hold a secret, so a value is shown only if it is a mode, a number or a boolean. */
export function describePolicyChange({ key, path, value }: PolicyChange): string {
  if (value === undefined) return terminalSafe(`${key} removed`);
  const isPlain = path.at(-1) === 'mode' || ['number', 'boolean'].includes(typeof value);
  return terminalSafe(isPlain ? `${key}: ${value}` : key);
}

export const unacceptedChangesProblem = (names: string[]): Problem => ({
  problem: `A change that loosens this project's policy is waiting for a person to accept it, and does not count yet: ${sample(names, 8)}.`,
  next: 'the person reads the change, and types `strut trust` to make it count',
});
