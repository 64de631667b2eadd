/** Computes on first use and remembers the answer. */
export function lazy<T>(compute: () => T): () => T {
  let result: { value: T } | undefined;
  return () => {
    result ??= { value: compute() };
    return result.value;
  };
}

type Cache<K, V> = Pick<Map<K, V>, 'has' | 'get'> & { set(key: K, value: V): void };

/** The value that a Map or WeakMap has for `key`. A missing one is computed and stored. */
export function getOrCompute<K, V>(cache: Cache<K, V>, key: K, compute: () => V): V {
  if (!cache.has(key)) cache.set(key, compute());
  return cache.get(key) as V;
}
