// What git would commit, found without writing to the repository.
import { copyFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { findWorktree, type WorktreeLocation } from '../../project/repo/find-worktree.ts';
import { Git } from '../../project/repo/git/git.ts';
import type { Env } from '../../shared/caller.ts';
import { decodeUtf8, statOf } from '../../shared/files.ts';
import { sha256 } from '../../shared/hash.ts';
import { withTempFolder } from '../../shared/temp-folder.ts';
import { splitLines } from '../../shared/text.ts';
import { TOOL_ARTIFACTS } from './stacks/index.ts';

/** `MODE OBJECT-ID` by path. */
export type FileListing = Map<string, string>;

const GITLINK = '160000';
/** Without -z, git quotes a name that is not ASCII, and reads it back whatever its bytes are. */
const QUOTED = ['-c', 'core.quotePath=true'];
/** A split index would leave its shared half in the repository. */
const UPDATE = ['-c', 'core.splitIndex=false', '-c', 'core.safecrlf=false', 'update-index'];

export const hashListing = (entries: Iterable<readonly [string, string]>): string =>
  sha256(
    Array.from(entries, ([path, id]) => `${path}\0${id}\0`)
      .sort()
      .join(''),
  );

/** The paths that only one of two listings has, or that they give different content. */
export const differingPaths = (a: FileListing, b: FileListing): string[] =>
  [...new Set([...a.keys(), ...b.keys()])].filter((path) => a.get(path) !== b.get(path)).sort();

function readListing(records: string[], idOf: (words: string[]) => string): FileListing {
  const listing: FileListing = new Map();
  for (const record of records) {
    const tab = record.indexOf('\t');
    listing.set(record.slice(tab + 1), idOf(record.slice(0, tab).split(' ')));
  }
  return listing;
}

export const listCommit = async (git: Git, commit: string): Promise<FileListing> =>
  readListing(await git.fields(['ls-tree', '-r', '-z', '--full-tree', commit]), ([mode, , id]) => `${mode} ${id}`);

const STAGE = ['ls-files', '-z', '--stage', '-v'];
const readStage = (records: string[]) => readListing(records, ([, mode, id]) => `${mode} ${id}`);

/** How the disk may differ from an index. Names are as git quotes them, but for the inner repositories. */
interface Differences {
  gone: string[];
  touched: string[];
  repositories: string[];
}

async function differences(git: Git, env: Env = {}, excluded: string[] = []): Promise<Differences> {
  const others = ['ls-files', '--others', '--exclude-standard', ...excluded.map((name) => `--exclude=${name}`)];
  const list = async (args: string[]) => splitLines(decodeUtf8(await git.bytes([...QUOTED, ...args], { env })));
  const [tracked, untracked] = await Promise.all([
    list(['diff-files', '--name-status', '--ignore-submodules=dirty']),
    list(others),
  ]);
  const named = (deleted: boolean) => tracked.filter((it) => it.startsWith('D') === deleted).map((it) => it.slice(2));
  const files = untracked.filter((name) => !/\/"?$/.test(name));
  const unquoted = files.length < untracked.length ? await git.fields([...others, '-z'], { env }) : [];
  return {
    gone: named(true),
    touched: [...named(false), ...files],
    repositories: unquoted.filter((name) => name.endsWith('/')).map((name) => name.slice(0, -1)),
  };
}

/** Brings an index of our own up to date with the disk. `--info-only` stores no objects. */
async function listThrough(git: Git, env: Env, { gone, touched, repositories }: Differences): Promise<FileListing> {
  const update = async (names: string[], ...flags: string[]) =>
    names.length && git.bytes([...UPDATE, ...flags, '--stdin'], { env, input: names.join('\n') });
  await update(gone, '--force-remove');
  await update(touched, '--add', '--remove', '--replace', '--info-only');
  const listing = readStage(await git.fields(STAGE, { env }));
  for (const path of repositories) listing.set(path, GITLINK);
  return listing;
}

/** A repository inside another stands for its commit, and for its own content too while that differs. */
async function withInnerRepositories({ dir, env }: Git, listing: FileListing): Promise<FileListing> {
  for (const [path, id] of listing) {
    const inner = id.startsWith(GITLINK) ? findWorktree(join(dir, path)) : undefined;
    if (inner?.root !== join(dir, path)) continue;
    const git = new Git(inner.root, env);
    const head = await git.text(['rev-parse', '-q', '--verify', 'HEAD'], { tolerate: [1] });
    const content = hashListing(await listWorktree(git, inner));
    const isClean = head && content === hashListing(await listCommit(git, head));
    listing.set(path, `${GITLINK} ${isClean ? head : content}`);
  }
  return listing;
}

export async function listWorktree(git: Git, { root, gitDir }: WorktreeLocation): Promise<FileListing> {
  const [staged, found] = await Promise.all([git.fields(STAGE), differences(git)]);
  // Git does not look at a file marked assume-unchanged (h) or skip-worktree (S). A check does, if it is there.
  const unwatched = [...readStage(staged.filter((record) => /^[hsS]/.test(record))).keys()].filter((path) =>
    statOf(join(root, path)),
  );
  if (![unwatched, ...Object.values(found)].some(({ length }) => length))
    return withInnerRepositories(git, readStage(staged));

  return withTempFolder(async (dir) => {
    const env = { GIT_INDEX_FILE: join(dir, 'index') };
    const index = statOf(join(gitDir, 'index'));
    if (index) {
      copyFileSync(join(gitDir, 'index'), env.GIT_INDEX_FILE);
      // By the index's own time, git knows which files may have changed within the same instant.
      utimesSync(env.GIT_INDEX_FILE, index.atime, Math.floor(index.mtimeMs / 1000));
    }
    for (const flag of unwatched.length ? ['--no-assume-unchanged', '--no-skip-worktree'] : [])
      await git.bytes([...UPDATE, flag, '-z', '--stdin'], { env, input: `${unwatched.join('\0')}\0` });
    return withInnerRepositories(
      git,
      await listThrough(git, env, unwatched.length ? await differences(git, env) : found),
    );
  });
}

export const listPlainFolder = (git: Git): Promise<FileListing> =>
  withTempFolder(async (dir) => {
    const env = { GIT_DIR: dir, GIT_WORK_TREE: git.dir };
    await git.bytes(['init', '-q', '--template='], { env });
    return withInnerRepositories(git, await listThrough(git, env, await differences(git, env, TOOL_ARTIFACTS)));
  });
