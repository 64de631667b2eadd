import { parseEnv } from 'node:util';
import { readText } from '../base/files.ts';
import { maskSecrets } from './mask.ts';

/** Anything shorter turns up in other text by chance. */
const SHORTEST = 6;

/** The settings of an environment file that are credentials, such as a token, but not a port. */
export async function credentialsIn(path: string): Promise<[name: string, value: string][]> {
  const found: [string, string][] = [];
  for (const [name, value = ''] of Object.entries(parseEnv(readText(path) ?? ''))) {
    const line = `${name}=${value}`;
    if (value.length >= SHORTEST && (await maskSecrets(line)) !== line) found.push([name, value]);
  }
  return found;
}
