/** JSON from outside, whose shape nothing guarantees. */
export type JsonFields = Readonly<Record<string, unknown>>;

export const asJsonFields = (value: unknown): JsonFields =>
  typeof value === 'object' && value !== null ? (value as JsonFields) : {};

/** The first of `keys` that holds a string. */
export const stringField = (fields: JsonFields, ...keys: string[]): string | undefined =>
  keys.map((key) => fields[key]).find((value) => typeof value === 'string');

export const arrayField = (fields: JsonFields, key: string): unknown[] =>
  Array.isArray(fields[key]) ? fields[key] : [];
