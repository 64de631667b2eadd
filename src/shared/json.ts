// For JSON that may be missing or truncated, where that is not an error.
import { ignoreError } from './errors.ts';
import { readText } from './files.ts';

/** Undefined for text that is not JSON. */
export const tryParseJson = (text: string | undefined) =>
  text === undefined ? undefined : ignoreError(() => JSON.parse(text));

/** Undefined for a file that is missing, damaged or unreadable. */
export const tryReadJson = (path: string) => tryParseJson(ignoreError(() => readText(path)));
