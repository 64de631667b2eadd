import { basename } from 'node:path';
import type { ReadEffect } from '../../src/effects/effect.ts';
import { refuse } from '../../src/engine/gate.ts';
import type { Project } from '../../src/project/project.ts';
import { isWithin, readText, relativePosixPath, statOf } from '../../src/shared/files.ts';
import { keyFileKind } from '../../src/shared/secrets/key-files.ts';
import { sample, shellJoin } from '../../src/shared/text.ts';
import {
  ALLOW_FILE_HINT,
  findNewSecrets,
  isAllowlistedFile,
  mayHoldSecrets,
  type SecretScanContext,
  scanText,
} from './shared.ts';

type ReadFile = () => Promise<string | undefined>;

const KEY_FOLDER = /[\\/]\.(?:ssh|aws|gnupg)$/;

const ARCHIVER = /^(?:tar|zip|7z[az]?)$/;
/** What filters are tried on if the file cannot be read. */
const STAND_IN = 'NAME=some-value';

const nameOf = ({ root, checkout }: Project, path: string) =>
  checkout && isWithin(root, path) ? relativePosixPath(root, path) : path;

/** A file that the project has committed, such as `.env.test`, is shared already, so its content alone counts. */
const isCommitted = async ({ checkout }: Project, path: string) =>
  (await checkout?.worktree.textAt('HEAD', path).catch(() => undefined)) !== undefined; // If this threw, the read would pass.

async function kindAt(scan: SecretScanContext, path: string): Promise<string | undefined> {
  const kind = KEY_FOLDER.test(path) ? 'folder of keys' : await keyFileKind(path, () => readText(path));
  // `.env` is also a usual name for a Python environment.
  if (!kind || (statOf(path)?.isDirectory() && !KEY_FOLDER.test(path))) return undefined;
  const inProject = relativePosixPath(scan.project.root, path);
  if (!isAllowlistedFile(scan, inProject) && !(await isCommitted(scan.project, inProject))) return kind;
  return (await findNewSecrets(scan, readText(path) ?? '', path)).length ? kind : undefined;
}

async function showsValues({ allEffects }: SecretScanContext, read: ReadEffect): Promise<boolean> {
  const { listsOnlyNames } = await import('./name-listings.ts');
  const written = allEffects.flatMap((it) => (it.kind === 'write' && it.path === read.path ? (it.content ?? []) : []));
  const text = [readText(read.path) || STAND_IN, ...written].join('\n');
  return !listsOnlyNames(read, allEffects, text);
}

export async function checkKeyFileReads(scan: SecretScanContext) {
  const shown = new Set<string>();
  const searched = new Set<string>();
  for (const effect of scan.effects) {
    const kind = effect.kind === 'read' && !effect.unseen && (await kindAt(scan, effect.path));
    if (!kind || !(await showsValues(scan, effect))) continue;
    shown.add(`${nameOf(scan.project, effect.path)} (${kind})`);
    if (effect.searched) searched.add(effect.path.replace(/.*[\\/]/s, ''));
  }
  if (!shown.size) return;
  const problem = `This would show ${sample([...shown])}, and put its secrets in the conversation.`;
  if (searched.size) {
    const exclusions = shellJoin(...[...searched].map((name) => `--exclude=${name}`));
    const next = `add \`${exclusions}\` to grep, or use \`git grep\` or plain \`rg\`, which skip ignored files.`;
    return refuse(problem, next);
  }
  return refuse(
    problem,
    "leave its values unread. List only its names, as with `grep -o '^[A-Z][A-Z0-9_]*=' FILE` or `jq keys FILE`, " +
      'let the program load the file itself, add a line with `>>`, or ask the person.',
  );
}

/** A copy under another name would get past every rule that goes by names. */
export async function checkKeyFileCopies(scan: SecretScanContext) {
  for (const effect of scan.effects) {
    if (effect.kind !== 'read' || !effect.unseen || !(await kindAt(scan, effect.path))) continue;
    // The content of a write shows each NUL, as of UTF-16, as an ellipsis.
    const text = readText(effect.path)?.trim().replaceAll('\0', '…');
    if (!text) continue;
    for (const copy of scan.allEffects) {
      if (copy.kind !== 'write' || !copy.content?.includes(text)) continue;
      if (!scan.project.workspace.worktreeAt(copy.path) || (await mayHoldSecrets(scan.project, copy.path))) continue;
      const [from, to] = [effect.path, copy.path].map((path) => nameOf(scan.project, path));
      const problem = `This would copy the secrets in ${from} to ${to}, which git would take.`;
      const next = `add ${to} to \`.gitignore\` first, or write it with placeholders in place of the values.`;
      return refuse(problem, next);
    }
  }
  return undefined;
}

/** An archive is made to be handed on. One that only sweeps a key file up is a backup, unless git would take it. */
export async function checkArchivedKeyFiles(scan: SecretScanContext) {
  const { project, allEffects } = scan;
  const packed: string[] = [];
  let archiver: number | undefined;
  for (const [at, effect] of allEffects.entries()) {
    if (effect.kind === 'run') archiver = ARCHIVER.test(effect.name) ? at : undefined;
    if (
      archiver === undefined ||
      effect.kind !== 'read' ||
      !scan.effects.includes(effect) ||
      !(await kindAt(scan, effect.path))
    )
      continue;
    const archive = allEffects.slice(at).find(({ kind }) => kind !== 'read');
    const isShared =
      archive?.kind === 'write' &&
      project.workspace.worktreeAt(archive.path) &&
      !(await mayHoldSecrets(project, archive.path));
    if (!effect.searched || isShared) packed.push(effect.path);
  }
  if (!packed.length) return;
  const name = basename(packed[0] ?? '');
  return refuse(
    `This would pack the secrets in ${sample(packed.map((path) => nameOf(project, path)))} into an archive.`,
    `leave each out, as with \`${shellJoin(`--exclude=${name}`)}\` before tar's file names, or \`${shellJoin('-x', `*${name}`)}\` after zip's. A template such as \`.env.example\` can go in.`,
  );
}

export async function checkStagedKeyFiles(scan: SecretScanContext) {
  const { project } = scan;
  const incoming = new Map<string, ReadFile>();
  for (const { via, files } of await scan.changes()) {
    for (const { path, action, after } of via === 'commit' ? files : []) {
      if (action === 'write' || action === 'move-in') incoming.set(path, after);
    }
  }
  const steps = scan.effects.some(({ kind }) => kind === 'stage') ? await scan.gitSteps() : [];
  for (const { checkout, staged = [] } of steps)
    for (const path of staged) incoming.set(path, () => checkout.read(path));

  const paths: string[] = [];
  for (const [path, read] of incoming) {
    if (!(await keyFileKind(path, read)) || (await isCommitted(project, path))) continue;
    if (!(await isAllowed(scan, path, read))) paths.push(path);
  }
  if (!paths.length) return;
  const ignore = `${shellJoin('printf', String.raw`\n/%s\n`, ...paths)} >> .gitignore`;
  const unstage = shellJoin('git', 'reset', '-q', '--', ...paths);
  return refuse(
    `${sample(paths)} would bring credentials into git.`,
    `run \`${ignore} && ${unstage}\`, then leave ${paths.length === 1 ? 'it' : 'them'} out. A template such as \`.env.example\` can be committed. ${ALLOW_FILE_HINT}`,
  );
}

/** Whether policy allows this key file, by its name or by the fingerprints of its secrets, as for a key made for tests. */
async function isAllowed(scan: SecretScanContext, path: string, read: ReadFile): Promise<boolean> {
  if (isAllowlistedFile(scan, path)) return true;
  const found = await scanText((await read()) ?? '', path);
  return found.length > 0 && found.every(({ fingerprint }) => scan.options.allow.includes(fingerprint));
}
