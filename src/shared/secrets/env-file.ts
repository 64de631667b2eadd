import { parseEnv } from 'node:util';
import { readText } from '../files.ts';
import { maskSecrets } from './mask.ts';
import { withoutNuls } from './nul-padding.ts';

/** Anything shorter turns up in other text by chance. */
const SHORTEST = 6;

/** The settings of an environment file that are credentials, such as a token, but not a port. */
export async function readEnvCredentials(path: string): Promise<[name: string, value: string][]> {
  // The byte-order mark of UTF-16 is read as replacement characters.
  const text = withoutNuls(readText(path) ?? '').replace(/^\ufffd+/gm, '');
  const found: [string, string][] = [];
  for (const [name, value = ''] of Object.entries(parseEnv(text))) {
    const line = `${name}=${value}`;
    if (value.length >= SHORTEST && (await maskSecrets(line)) !== line) found.push([name, value]);
  }
  return found;
}
