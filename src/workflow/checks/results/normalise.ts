// Makes a runner's results safe to store, and the same wherever and whenever the tests ran.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import type { Env } from '../../../shared/caller.ts';
import { isWithin, relativePosixPath, resolveRealPath } from '../../../shared/files.ts';
import { getOrCompute } from '../../../shared/lazy.ts';
import { maskDetectedSecrets, maskSecrets } from '../../../shared/secrets/mask.ts';
import { envSecretMasker } from '../output-capture.ts';
import { isMissingCodeError } from './missing-code/index.ts';
import type { RawTestResult } from './report-format.ts';
import type { TestResult } from './test-result.ts';

const MESSAGE = 300;
/** Far more than is kept, so that a secret which begins in the kept part is seen whole. */
const SCANNED = 8000;
/** Stack frames, and what Node prints after them. */
const TRACE = /^\s+at .*|^Require stack:(\n- .*)*|^\s+(code|url|requireStack): [\s\S]*^Node\.js v.*/gm;

/** `roots` has the root that the tests ran under first. In a copy, linked dependencies can bring up the project's too. */
export async function normaliseResults(
  results: RawTestResult[],
  roots: [string, string],
  env: Env,
): Promise<TestResult[]> {
  const [root] = roots;
  const hide = envSecretMasker(env);
  const spellings = roots
    .flatMap((path) => [`${pathToFileURL(path)}`, path])
    .map((path) => path.replace(/\W/g, '\\$&'));
  const rootPath = new RegExp(String.raw`(?<![\w.-])(?:${spellings.join('|')})(?:(/)|(?![\w-]))`, 'g');
  const plain = (text: string) =>
    hide(stripVTControlCharacters(text).replace(rootPath, (_path, slash) => (slash ? '' : '.')));
  const files = new Map<string, string | undefined>();
  const fromRoot = (path: string) =>
    getOrCompute(files, path, () => {
      const inside = [path, resolveRealPath(path)].find((it) => isWithin(root, it));
      return inside && relativePosixPath(root, inside);
    });

  const tests: TestResult[] = [];
  for (const { file: path, name, outcome, message = '', loadError } of results) {
    const file = path && fromRoot(path);
    const test: TestResult = {
      ...(file && { file }),
      // Not `maskSecrets`, which would make one name of "token: expired" and "token: valid".
      name: await maskDetectedSecrets(plain(name || file || 'outside any test')),
      outcome,
    };
    const text = outcome === 'failed' ? plain(message.slice(0, SCANNED)).replace(TRACE, '') : '';
    if (text.trim()) test.message = (await maskSecrets(text)).replace(/\s+/g, ' ').trim().slice(0, MESSAGE);
    if (loadError === true) {
      const isMissing = isMissingCodeError(stripVTControlCharacters(message), path ?? join(root, 'unknown'), root);
      test.loadError = isMissing ? 'missing-code' : 'other';
    } else if (loadError) test.loadError = loadError;
    tests.push(test);
  }
  return tests;
}
