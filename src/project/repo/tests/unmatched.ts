import { getOrCompute } from '../../../shared/lazy.ts';

export function groupBy<T>(items: T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) getOrCompute(groups, keyOf(item), () => []).push(item);
  return groups;
}

/** Pairs off the items that have the same key, and gives those of each list that are left. */
export function unmatched<T>(before: T[], after: T[], keyOf: (item: T) => string): [T[], T[]] {
  const waiting = groupBy(before, keyOf);
  const added = after.filter((item) => waiting.get(keyOf(item))?.pop() === undefined);
  return [[...waiting.values()].flat(), added];
}
