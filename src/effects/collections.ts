/** A table that maps each name in a space-separated list to the same value. */
export const underNames = <T>(names: string, value: T): Record<string, T> =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, value]));

export const mapValues = <T, U>(table: Record<string, T>, map: (value: T) => U): Record<string, U> =>
  Object.fromEntries(Object.entries(table).map(([name, value]) => [name, map(value)]));

/** An asynchronous `map` that finishes each item before it starts the next, so that effects keep their order. */
export async function mapInOrder<T, U>(items: readonly T[], map: (item: T) => Promise<U>): Promise<U[]> {
  const results: U[] = [];
  for (const item of items) results.push(await map(item));
  return results;
}
