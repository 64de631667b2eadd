/** Looks up a name that a user chose, which may be one that every object has, such as `constructor`. */
export const getOwnProperty = <T>(record: Readonly<Record<string, T>> | undefined, name: string): T | undefined =>
  record && Object.hasOwn(record, name) ? record[name] : undefined;
