import { maskSecrets } from './mask.ts';

/** Masks secrets in every string of a JSON value. */
export async function maskJson<T>(value: T): Promise<T> {
  if (typeof value === 'string') return (await maskSecrets(value)) as T;
  if (Array.isArray(value)) return (await Promise.all(value.map(maskJson))) as T;
  if (typeof value !== 'object' || !value) return value;
  const fields = Object.entries(value).map(async ([key, item]) => [key, await maskJson(item)]);
  return Object.fromEntries(await Promise.all(fields));
}
