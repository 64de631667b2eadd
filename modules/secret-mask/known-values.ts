// The credentials that a tool could print in a project: those in its key files, and those in the environment.
import { join } from 'node:path';
import { looksLikeBuildOutput } from '../../src/project/repo/build-output.ts';
import type { Env } from '../../src/shared/caller.ts';
import { ignoreError } from '../../src/shared/errors.ts';
import type { FileCache } from '../../src/shared/file-cache.ts';
import { listDir, readText } from '../../src/shared/files.ts';
import { isCredentialName } from '../../src/shared/secrets/credential-names.ts';
import { parseEnvFile } from '../../src/shared/secrets/env-file.ts';
import { isLiteralValue } from '../../src/shared/secrets/heuristics.ts';
import { isSecretsFileName, mayBeKeyFile } from '../../src/shared/secrets/key-files.ts';
import { withoutNuls } from '../../src/shared/secrets/nul-padding.ts';
import { findSecrets } from '../../src/shared/secrets/scan.ts';

export interface KnownValue {
  value: string;
  /** Set for a value such as `postgres`, which is a secret only right after this name. */
  after?: string;
}

/** Deep enough for `apps/web/config/.env`. */
const MAX_DEPTH = 3;
const MAX_FOLDERS = 300;
const MAX_FILE_BYTES = 1 << 20;
/** Folders other than the root and the working one are searched again this often, so that a call need not look at them. */
const SEARCH_EVERY_MS = 30_000;

const PUBLIC_NAME = /(?:^|_)(?:PUBLIC|PUBLISHABLE|ANON)_/i;
const NO_SECRET = /^(?:.{0,3}|\d{1,6}|true|false|null|none|[~.]{0,2}\/.*)$/is;

/** Ordinary output would not hold this by chance. */
export const isDistinctive = (value: string): boolean =>
  value.length >= 24 || (value.length >= 8 && /\d|[^\w\s./-]/.test(value) && /[a-z]/i.test(value));

/** The lines of a private key are printed one by one, too. */
async function secretsIn(text: string, path?: string): Promise<KnownValue[]> {
  const lines = (await findSecrets(text, path)).flatMap(({ start, end }) => text.slice(start, end).split(/\s+|\\n/));
  return lines.filter(isDistinctive).map((value) => ({ value }));
}

/** Of a database's address, only the password is secret. */
const secretPartOf = (name: string, value: string): string =>
  /^[\w+:]+:\/\//.test(value) && !/webhook/i.test(name) ? (/:\/\/[^:/]*:([^/]+)@/.exec(value)?.[1] ?? '') : value;

async function valuesOfVariables(variables: Env): Promise<KnownValue[]> {
  const entries = Object.entries(variables).flatMap(([name, value]) => (value ? { name, value } : []));
  const named = entries
    .map(({ name, value }) => ({ name, value: secretPartOf(name, value) }))
    .filter(({ name, value }) => isCredentialName(name) && !NO_SECRET.test(value) && isLiteralValue(value))
    .map(({ name, value }) => (isDistinctive(value) ? { value } : { value, after: name }));
  const others = entries.filter(({ name }) => !PUBLIC_NAME.test(name)).map(({ value }) => value);
  return [...named, ...(await secretsIn(others.join('\n')))];
}

async function valuesOfFile(path: string): Promise<KnownValue[]> {
  const read = (file: string) => withoutNuls(ignoreError(() => readText(file, MAX_FILE_BYTES)) ?? '');
  if (!isSecretsFileName(path)) return secretsIn(read(path), path);
  // A value that the template has too is a default, which anyone can read.
  const template = Object.values(parseEnvFile(read(path.replace(/(\.env)[^/]*$/, '$1.example'))));
  return (await valuesOfVariables(parseEnvFile(read(path)))).filter(({ value }) => !template.includes(value));
}

const entriesOf = (folder: string) => ignoreError(() => listDir(folder)) ?? [];

const keyFilesIn = (folder: string): string[] =>
  entriesOf(folder).flatMap((entry) =>
    !entry.isDirectory() && mayBeKeyFile(join(folder, entry.name)) ? join(folder, entry.name) : [],
  );

function keyFilesUnder(root: string): string[] {
  const folders = [{ path: root, depth: 0 }];
  for (const { path, depth } of folders) {
    const inner =
      depth < MAX_DEPTH ? entriesOf(path).filter((it) => it.isDirectory() && !looksLikeBuildOutput(it.name)) : [];
    for (const { name } of inner.slice(0, MAX_FOLDERS - folders.length))
      folders.push({ path: join(path, name), depth: depth + 1 });
  }
  return folders.flatMap(({ path }) => keyFilesIn(path));
}

/** A link has one environment for all its calls. */
const ofEnvironment = new WeakMap<Env, Promise<KnownValue[]>>();

/** `root` is absent outside git, where the working folder could be a whole home. */
export async function knownValues(
  env: Env,
  cwd: string,
  root: string | undefined,
  cache: FileCache,
): Promise<KnownValue[]> {
  if (!ofEnvironment.has(env)) ofEnvironment.set(env, valuesOfVariables(env));
  const period = Math.floor(Date.now() / SEARCH_EVERY_MS);
  const deeper = root ? await cache.get(`key files ${root} ${period}`, async () => keyFilesUnder(root)) : [];
  const ofFiles = await cache.get(`key values ${root} ${cwd} ${deeper}`, async (watch) => {
    const folders = [...new Set([root ?? cwd, cwd])];
    watch(folders);
    const files = [...new Set([...folders.flatMap(keyFilesIn), ...deeper])];
    watch(files);
    return (await Promise.all(files.map(valuesOfFile))).flat();
  });
  return [...((await ofEnvironment.get(env)) ?? []), ...ofFiles];
}
