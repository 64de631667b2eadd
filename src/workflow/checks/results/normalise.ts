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

const MAX_MESSAGE_LENGTH = 300;
/** Much longer than what is kept, so that a secret which starts in the kept part is still recognised and masked. */
const SCANNED_LENGTH = 8000;
/** Stack frames, and what Node prints after them. */
const TRACE = /^\s+at .*|^Require stack:(\n- .*)*|^\s+(code|url|requireStack): [\s\S]*^Node\.js v.*/gm;

/** `roots` are where the tests ran and the project's root. Through linked dependencies, a copy may print both. */
export async function normaliseResults(results: RawTestResult[], roots: [string, string], env: Env) {
  const [root] = roots;
  const maskEnvSecrets = envSecretMasker(env);
  const rootPatterns = roots
    .flatMap((path) => [`${pathToFileURL(path)}`, path])
    .map((path) => path.replace(/\W/g, '\\$&'));
  const rootPath = new RegExp(String.raw`(?<![\w.-])(?:${rootPatterns.join('|')})(?:(/)|(?![\w-]))`, 'g');
  const clean = (text: string) =>
    maskEnvSecrets(stripVTControlCharacters(text).replace(rootPath, (_path, slash) => (slash ? '' : '.')));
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
      // Not `maskSecrets`, which would turn "token: expired" and "token: valid" into the same name.
      name: await maskDetectedSecrets(clean(name || file || 'outside any test')),
      outcome,
    };
    const text = outcome === 'failed' ? clean(message.slice(0, SCANNED_LENGTH)).replace(TRACE, '') : '';
    if (text.trim()) test.message = (await maskSecrets(text)).replace(/\s+/g, ' ').trim().slice(0, MAX_MESSAGE_LENGTH);
    if (loadError === true) {
      const isMissing = isMissingCodeError(stripVTControlCharacters(message), path ?? join(root, 'unknown'), root);
      test.loadError = isMissing ? 'missing-code' : 'other';
    } else if (loadError) test.loadError = loadError;
    tests.push(test);
  }
  return tests;
}
