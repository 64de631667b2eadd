// For JSON that may be absent or cut short, where that is no reason to stop.
import { readText } from './files.ts';

type Parsed = ReturnType<typeof JSON.parse>;

/** Undefined for text that is not JSON. */
export function tryParseJson(text: string | undefined): Parsed {
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Undefined for a file that is missing, damaged or will not open. */
export function tryReadJson(path: string): Parsed {
  try {
    return tryParseJson(readText(path));
  } catch {
    return undefined;
  }
}
