/** JSON from outside, whose shape nothing guarantees. */
export type Fields = Readonly<Record<string, unknown>>;

export const fieldsOf = (value: unknown): Fields =>
  typeof value === 'object' && value !== null ? (value as Fields) : {};

/** The first of `keys` that holds a string. */
export const textIn = (fields: Fields, ...keys: string[]): string | undefined =>
  keys.map((key) => fields[key]).find((value) => typeof value === 'string');

export const listIn = (fields: Fields, key: string): unknown[] => (Array.isArray(fields[key]) ? fields[key] : []);
