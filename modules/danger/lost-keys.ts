// A key file is in no repository and in no copy of strut's, so a value that it loses is gone.
import { basename, dirname, join } from 'node:path';
import type { Loss } from '../../src/effects/timeline/losses.ts';
import { type CheckContext, type Finding, refuse } from '../../src/engine/gate.ts';
import { worktreeRoots } from '../../src/project/repo/worktree-roots.ts';
import { isSymlink, listDir, readText } from '../../src/shared/files.ts';
import { parseEnvFile, readEnvCredentials } from '../../src/shared/secrets/env-file.ts';
import { keyFileKind } from '../../src/shared/secrets/key-files.ts';
import { sample } from '../../src/shared/text.ts';

const ENV_FILE = 'environment file';
const MAX_NEIGHBOUR_BYTES = 1 << 20;

/** The texts that will still be there after the call: its copies, and files such as `.env.bak` or another worktree's. */
async function otherCopies({ project, allEffects }: CheckContext, path: string, lost: Set<string>): Promise<string[]> {
  const location = join(project.root, path);
  const worktree = project.checkout?.worktree;
  const stem = basename(path).replace(/(?<=.)\..*/, '');
  const neighbours = [
    ...listDir(dirname(location)).flatMap(({ name }) => (name.startsWith(stem) ? join(dirname(location), name) : [])),
    ...(worktree ? worktreeRoots(worktree.commonDir).map((root) => join(root, path)) : []),
  ];
  const written = new Map<string, string | undefined>();
  for (const effect of allEffects) {
    if (effect.kind === 'write') written.set(effect.path, effect.content);
    if (effect.kind === 'delete') written.delete(effect.path);
    if (effect.kind === 'move') written.set(effect.path, written.get(effect.from) ?? readText(effect.from));
  }
  const kept = neighbours
    .filter((it) => !lost.has(it) && !isSymlink(it))
    .map((it) => readText(it, MAX_NEIGHBOUR_BYTES));
  return [...written.values(), ...kept, await worktree?.textAt('HEAD', path)].flatMap((text) => text ?? []);
}

/** What the file would lose, by name and never by value. A setting that only gets a new value is no loss. */
async function lostValues(context: CheckContext, { path }: Loss, kind: string, lost: Set<string>): Promise<string[]> {
  const location = join(context.project.root, path);
  const text = readText(location) ?? '';
  const copies = await otherCopies(context, path, lost);
  const isKept = (value: string) => copies.some((copy) => copy.includes(value));
  if (isKept(text.trim()) || !text.trim()) return [];
  if (kind !== ENV_FILE) {
    const secrets = await (await import('../../src/shared/secrets/scan.ts')).findSecrets(text, path);
    return secrets.length && secrets.every(({ start, end }) => isKept(text.slice(start, end))) ? [] : [`the ${kind}`];
  }
  const credentials = new Map(await readEnvCredentials(location));
  const last = context.effects.findLast((it) => it.path === location && it.kind !== 'read');
  const next = parseEnvFile((last?.kind === 'write' && last.content) || '');
  return Object.entries({ ...parseEnvFile(text), ...Object.fromEntries(credentials) }).flatMap(([name, value]) =>
    value && !isKept(value) && (credentials.has(name) || !next[name]) ? `\`${name}\`` : [],
  );
}

export async function checkLostKeys(context: CheckContext): Promise<Finding[]> {
  const { root } = context.project;
  const losses = await context.losses();
  const lost = new Set(losses.map(({ path }) => join(root, path)));
  const found: string[] = [];
  for (const loss of losses) {
    const location = join(root, loss.path);
    const kind = await keyFileKind(location, () => readText(location));
    const values = kind && !isSymlink(location) ? await lostValues(context, loss, kind, lost) : [];
    if (values.length) found.push(`${sample(values)} in ${loss.path}`);
  }
  if (!found.length) return [];
  const next =
    'the person allows this call. Otherwise add a line with `>>`, or change one line with `sed -i`, and keep the rest';
  return [refuse(`This may lose ${sample(found)}, of which there is no other copy.`, next, { ask: true })];
}
