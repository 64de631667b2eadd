// Lists the files that git would commit, with their object ids, without writing to the repository.
import { copyFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../project/project.ts';
import { findWorktree, type WorktreeLocation } from '../../project/repo/find-worktree.ts';
import { Git } from '../../project/repo/git/git.ts';
import { isListedPlaceholder } from '../../project/repo/git/placeholders.ts';
import type { Env } from '../../shared/caller.ts';
import { statOf } from '../../shared/files.ts';
import { sha256 } from '../../shared/hash.ts';
import { withTempFolder } from '../../shared/temp-folder.ts';
import { TOOL_ARTIFACTS } from './stacks/index.ts';

/** Maps each path to `MODE OBJECT-ID`. */
export type FileListing = Map<string, string>;

/** Git's file mode for a submodule or another nested repository. */
export const GITLINK_MODE = '160000';
/** Prints `TAG MODE ID STAGE<tab>PATH` for each index entry. */
const LIST_INDEX = ['ls-files', '-z', '--stage', '-v'];
/** With a split index, git would write the shared part of our temporary index into the repository. */
const UPDATE_INDEX = ['-c', 'core.splitIndex=false', '-c', 'core.safecrlf=false', 'update-index'];

/** One hash for all the entries, whatever their order. */
export function hashListing(entries: Iterable<readonly [string, string]>): string {
  const records = Array.from(entries, ([path, id]) => `${path}\0${id}\0`);
  return sha256(records.sort().join(''));
}

/** The paths that are in only one of the listings, or that have different content in each. */
export const differingPaths = (a: FileListing, b: FileListing): string[] =>
  [...new Set([...a.keys(), ...b.keys()])].filter((path) => a.get(path) !== b.get(path)).sort();

function parseListing(records: string[], idOf: (words: string[]) => string): FileListing {
  const listing: FileListing = new Map();
  for (const record of records) {
    const tab = record.indexOf('\t');
    listing.set(record.slice(tab + 1), idOf(record.slice(0, tab).split(' ')));
  }
  return listing;
}

const parseIndex = (records: string[]) => parseListing(records, ([, mode, id]) => `${mode} ${id}`);

export const listCommit = async (git: Git, commit: string): Promise<FileListing> =>
  parseListing(await git.fields(['ls-tree', '-r', '-z', '--full-tree', commit]), ([mode, , id]) => `${mode} ${id}`);

/** Compares the disk with an index. `deleted` and `changed` are decoded as Latin-1, as a name may not be UTF-8. */
async function scanDisk(git: Git, env: Env = {}, ignored: string[] = []) {
  const withUntracked = ['--others', '--exclude-standard', ...ignored.map((name) => `--exclude=${name}`)];
  const [listed, diff] = await Promise.all([
    git.bytes([...LIST_INDEX, ...withUntracked], { env }),
    git.bytes(['diff-files', '-z', '--name-status', '--ignore-submodules=dirty'], { env }),
  ]);
  const untracked = [...listed.toString('latin1').matchAll(/(?:^|\0)\? ([^\0]+)/g)]
    .map(([, name = '']) => name)
    .filter((name) => !isListedPlaceholder(git.dir, `${Buffer.from(name, 'latin1')}`));
  const folders = untracked.filter((name) => name.endsWith('/'));
  const tracked = [...diff.toString('latin1').matchAll(/(\w)\0([^\0]+)\0/g)];
  return {
    indexRecords: `${listed}`.split('\0').filter((record) => record && !record.startsWith('?')),
    deleted: tracked.flatMap(([, status, name = '']) => (status === 'D' ? name : [])),
    /** New, or possibly modified. */
    changed: [
      ...tracked.flatMap(([, status, name = '']) => (status === 'D' ? [] : name)),
      ...untracked.filter((name) => !name.endsWith('/')),
    ],
    /** Git lists an untracked nested repository as a folder. */
    repositories: folders.map((name) => `${Buffer.from(name.slice(0, -1), 'latin1')}`),
  };
}

/** `names` are decoded as Latin-1. They are passed in git's quoted form, which can spell any byte. */
async function updateIndex(git: Git, env: Env, names: string[], ...flags: string[]): Promise<void> {
  const octal = (byte: string) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  const input = names.map((name) => `"${name.replace(/[^\w./-]/g, octal)}"\n`).join('');
  if (input) await git.bytes([...UPDATE_INDEX, ...flags, '--stdin'], { env, input });
}

/** Applies a scan to the temporary index that `env` names, and lists the result. `--info-only` stores no objects. */
async function listUpdatedIndex(git: Git, env: Env, scan: Awaited<ReturnType<typeof scanDisk>>): Promise<FileListing> {
  await updateIndex(git, env, scan.deleted, '--force-remove');
  await updateIndex(git, env, scan.changed, '--add', '--remove', '--replace', '--info-only');
  const listing = parseIndex(await git.fields(LIST_INDEX, { env }));
  for (const path of scan.repositories) listing.set(path, GITLINK_MODE);
  return withNestedRepositories(git, listing);
}

/** Identifies each nested repository by its commit or, if it has uncommitted changes, by a hash of its files. */
async function withNestedRepositories({ dir, env }: Git, listing: FileListing): Promise<FileListing> {
  for (const [path, id] of listing) {
    const nested = id.startsWith(GITLINK_MODE) ? findWorktree(join(dir, path)) : undefined;
    if (nested?.root !== join(dir, path)) continue;
    const git = new Git(nested.root, env);
    const head = await git.text(['rev-parse', '-q', '--verify', 'HEAD'], { tolerate: [1] });
    const content = hashListing(await listWorktree(git, nested));
    const isClean = head && content === hashListing(await listCommit(git, head));
    listing.set(path, `${GITLINK_MODE} ${isClean ? head : content}`);
  }
  return listing;
}

/** Copies git's index, if any. It keeps its mtime, by which git notices a file that changed as it was written. */
export function copyIndex(from: string, to: string): void {
  const stats = statOf(from);
  if (!stats) return;
  copyFileSync(from, to);
  utimesSync(to, stats.atime, Math.floor(stats.mtimeMs / 1000));
}

/** Lists a worktree as it is on disk, including the untracked files that are not ignored. */
async function listWorktree(git: Git, { root, gitDir }: WorktreeLocation): Promise<FileListing> {
  const scan = await scanDisk(git);
  // Git reports no change to a file marked assume-unchanged (h) or skip-worktree (S), but a check would still read it.
  const hidden = [...parseIndex(scan.indexRecords.filter((record) => /^[hsS]/.test(record))).keys()]
    .filter((path) => statOf(join(root, path)))
    .map((path) => Buffer.from(path).toString('latin1'));
  if (![hidden, scan.deleted, scan.changed, scan.repositories].some(({ length }) => length))
    return withNestedRepositories(git, parseIndex(scan.indexRecords));

  return withTempFolder(async (dir) => {
    const env = { GIT_INDEX_FILE: join(dir, 'index') };
    copyIndex(join(gitDir, 'index'), env.GIT_INDEX_FILE);
    for (const flag of ['--no-assume-unchanged', '--no-skip-worktree']) await updateIndex(git, env, hidden, flag);
    return listUpdatedIndex(git, env, hidden.length ? await scanDisk(git, env) : scan);
  });
}

/** Lists a folder that is in no repository, through a temporary one. */
const listPlainFolder = (git: Git): Promise<FileListing> =>
  withTempFolder(async (dir) => {
    const env = { GIT_DIR: dir, GIT_WORK_TREE: git.dir };
    await git.bytes(['init', '-q', '--template='], { env });
    return listUpdatedIndex(git, env, await scanDisk(git, env, TOOL_ARTIFACTS));
  });

export const listDisk = ({ checkout, root, caller }: Project): Promise<FileListing> =>
  checkout ? listWorktree(checkout.worktree.git, checkout.worktree) : listPlainFolder(new Git(root, caller.env));
