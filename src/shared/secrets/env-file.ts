import { parseEnv } from 'node:util';
import { readText } from '../files.ts';
import { maskSecrets } from './mask.ts';
import { withoutNuls } from './nul-padding.ts';

/** Node's parser takes a line of spaces for part of the next name, and does not end a line at a lone CR. */
export const parseEnvFile = (text: string) => parseEnv(text.replace(/\r\n?/g, '\n').replace(/^[ \t]+/gm, ''));

/** A shorter value would match other text by chance. */
const MIN_LENGTH = 6;

/** The variables in an environment file that hold credentials: a token, say, but not a port. */
export async function readEnvCredentials(path: string): Promise<[name: string, value: string][]> {
  // The byte-order mark of UTF-16 is read as replacement characters.
  const text = withoutNuls(readText(path) ?? '').replace(/^\ufffd+/gm, '');
  const found: [string, string][] = [];
  for (const [name, value = ''] of Object.entries(parseEnvFile(text))) {
    const line = `${name}=${value}`;
    if (value.length >= MIN_LENGTH && (await maskSecrets(line)) !== line) found.push([name, value]);
  }
  return found;
}
