// What git would commit, found without writing to the repository.
import { copyFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../base/files.ts';
import { sha256 } from '../base/hash.ts';
import { linesOf } from '../base/text.ts';
import { Git } from '../repo/git.ts';
import { findWorktree, type WorktreeLocation } from '../repo/locate.ts';
import { LEFTOVERS } from './stacks/index.ts';
import { inTemporaryFolder } from './temporary.ts';

/** `MODE OBJECT-ID` by path. */
export type Listing = Map<string, string>;

const GITLINK = '160000';
/** Without -z, git quotes a name that is not ASCII, and reads it back whatever its bytes are. */
const QUOTED = ['-c', 'core.quotePath=true'];
/** A split index would leave its shared half in the repository. */
const UPDATE = ['-c', 'core.splitIndex=false', '-c', 'core.safecrlf=false', 'update-index'];
const UNTRACKED = ['--others', '--exclude-standard'];

export const digestOf = (entries: Iterable<readonly [string, string]>): string =>
  sha256(
    Array.from(entries, ([path, id]) => `${path}\0${id}\0`)
      .sort()
      .join(''),
  );

function readListing(records: string[], idOf: (words: string[]) => string): Listing {
  const listing: Listing = new Map();
  for (const record of records) {
    const tab = record.indexOf('\t');
    listing.set(record.slice(tab + 1), idOf(record.slice(0, tab).split(' ')));
  }
  return listing;
}

export const listCommit = async (git: Git, commit: string): Promise<Listing> =>
  readListing(await git.fields(['ls-tree', '-r', '-z', '--full-tree', commit]), ([mode, , id]) => `${mode} ${id}`);

const STAGE = ['ls-files', '-z', '--stage', '-v'];
const readStage = (records: string[]) => readListing(records, ([, mode, id]) => `${mode} ${id}`);

/** Brings an index of our own up to date with the disk. `--info-only` stores no objects. */
async function listThrough(git: Git, env: Record<string, string>, excluded: string[] = []): Promise<Listing> {
  const excludes = excluded.map((name) => `--exclude=${name}`);
  const list = async (...args: string[]) => linesOf(await git.text([...QUOTED, 'ls-files', ...args], { env }));
  const [modified, untracked] = await Promise.all([list('--modified'), list(...UNTRACKED, ...excludes)]);
  const isRepository = (name: string) => /\/"?$/.test(name);
  const input = [...new Set(modified), ...untracked.filter((name) => !isRepository(name))].join('\n');
  await git.bytes([...UPDATE, '--add', '--remove', '--replace', '--info-only', '--stdin'], { env, input });
  const listing = readStage(await git.fields(STAGE, { env }));
  if (untracked.some(isRepository)) {
    for (const name of await git.fields(['ls-files', '-z', ...UNTRACKED, ...excludes], { env }))
      if (name.endsWith('/')) listing.set(name.slice(0, -1), GITLINK);
  }
  return listing;
}

/** A repository inside another stands for its commit, and for its own content too while that differs. */
async function withInnerRepositories({ dir, env }: Git, listing: Listing): Promise<Listing> {
  for (const [path, id] of listing) {
    const inner = id.startsWith(GITLINK) ? findWorktree(join(dir, path)) : undefined;
    if (inner?.root !== join(dir, path)) continue;
    const git = new Git(inner.root, env);
    const head = await git.text(['rev-parse', '-q', '--verify', 'HEAD'], { tolerate: [1] });
    const content = digestOf(await listWorktree(git, inner));
    const isClean = head && content === digestOf(await listCommit(git, head));
    listing.set(path, `${GITLINK} ${isClean ? head : content}`);
  }
  return listing;
}

export async function listWorktree(git: Git, { root, gitDir }: WorktreeLocation): Promise<Listing> {
  const [staged, differing] = await Promise.all([
    git.fields(STAGE),
    git.bytes(['ls-files', '--modified', ...UNTRACKED]),
  ]);
  // Git does not look at a file marked assume-unchanged (h) or skip-worktree (S). A check does, if it is there.
  const unwatched = [...readStage(staged.filter((record) => /^[hsS]/.test(record))).keys()].filter((path) =>
    statOf(join(root, path)),
  );
  if (!differing.length && !unwatched.length) return withInnerRepositories(git, readStage(staged));

  return inTemporaryFolder(async (dir) => {
    const env = { GIT_INDEX_FILE: join(dir, 'index') };
    const index = statOf(join(gitDir, 'index'));
    if (index) {
      copyFileSync(join(gitDir, 'index'), env.GIT_INDEX_FILE);
      // By the index's own time, git knows which files may have changed within the same instant.
      utimesSync(env.GIT_INDEX_FILE, index.atime, Math.floor(index.mtimeMs / 1000));
    }
    for (const flag of unwatched.length ? ['--no-assume-unchanged', '--no-skip-worktree'] : [])
      await git.bytes([...UPDATE, flag, '-z', '--stdin'], { env, input: `${unwatched.join('\0')}\0` });
    return withInnerRepositories(git, await listThrough(git, env));
  });
}

export const listPlainFolder = (git: Git): Promise<Listing> =>
  inTemporaryFolder(async (dir) => {
    const env = { GIT_DIR: dir, GIT_WORK_TREE: git.dir };
    await git.bytes(['init', '-q', '--template='], { env });
    return withInnerRepositories(git, await listThrough(git, env, LEFTOVERS));
  });
