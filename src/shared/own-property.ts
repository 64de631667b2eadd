/** Looks up a name that a user chose, ignoring inherited properties such as `constructor`. */
export const getOwnProperty = <T>(record: Readonly<Record<string, T>> | undefined, name: string): T | undefined =>
  record && Object.hasOwn(record, name) ? record[name] : undefined;
