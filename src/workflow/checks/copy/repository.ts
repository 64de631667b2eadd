// The copy's tracked files, in a git repository of its own that borrows the original's objects.
import { appendFileSync, mkdirSync, rmdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findWorktree } from '../../../project/repo/find-worktree.ts';
import { Git } from '../../../project/repo/git/git.ts';
import { LONG_GIT_TIMEOUT } from '../../../project/repo/start-branch.ts';
import { Worktree } from '../../../project/repo/worktree.ts';
import {
  ancestors,
  entryExists,
  isFolder,
  isSymlink,
  listDir,
  readText,
  resolveRealPath,
} from '../../../shared/files.ts';
import { forceParentDirs, mirror } from './mirror.ts';

/** Which files a copy holds. */
export interface CopyContents {
  /** Absent before the first commit. */
  commit: string | undefined;
  /** Paths to take as they are on disk instead. One that is not on disk is left out of the copy. */
  fromDisk?: readonly string[];
}

/** With any of these on, git would write beside the original's index, or run the person's hooks. */
const QUIETLY = ['core.splitIndex', 'core.fsmonitor', 'index.sparse', 'submodule.recurse']
  .map((key) => `${key}=false`)
  .concat('core.hooksPath=/dev/null')
  .flatMap((setting) => ['-c', setting]);

const CARRIED_SETTINGS =
  /^(user\.(name|email)|core\.(autocrlf|eol|symlinks|filemode|excludesfile)|remote\..+\.(url|promisor))$/;
const CARRIED_FILES = ['shallow', 'info/exclude', 'info/attributes'];

function configSection(key: string, value: string): string {
  const [, section, subsection, name] = /^([^.]+)\.(?:(.+)\.)?([^.]+)$/.exec(key) ?? [];
  // Tools read a remote's address, but nothing in a copy is meant to be pushed.
  const noPush = name === 'url' ? '\tpushurl = /dev/null\n' : '';
  const header = subsection ? `${section} ${JSON.stringify(subsection)}` : section;
  return `[${header}]\n\t${name} = ${JSON.stringify(value ?? 'true')}\n${noPush}`;
}

/** With the original's history, branches and tags, from which tools such as setuptools-scm work out a version. */
async function createRepository(original: Worktree, git: Git, commit: string | undefined): Promise<void> {
  const [config, head, refs] = await Promise.all([
    original.config(),
    original.head(),
    original.git.text(['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/remotes', 'refs/tags']),
  ]);
  const format = `--object-format=${config.get('extensions.objectformat') ?? 'sha1'}`;
  await git.text(['init', '-q', '--template=', format], { env: { GIT_DEFAULT_REF_FORMAT: 'files' } });
  const gitDir = join(git.dir, '.git');
  const isOnBranch = head.branch && head.commit === commit;
  const files = {
    ...Object.fromEntries(CARRIED_FILES.map((name) => [name, readText(join(original.commonDir, name))])),
    'objects/info/alternates': `${join(original.commonDir, 'objects')}\n`,
    'packed-refs': refs && `${refs}\n`,
    HEAD: isOnBranch || !commit ? `ref: refs/heads/${isOnBranch ? head.branch : 'strut-copy'}\n` : `${commit}\n`,
  };
  for (const [name, text] of Object.entries(files)) {
    forceParentDirs(gitDir, name);
    if (text) writeFileSync(join(gitDir, name), text);
  }
  const settings = [...config].filter(([key]) => CARRIED_SETTINGS.test(key));
  appendFileSync(join(gitDir, 'config'), settings.map(([key, value]) => configSection(key, value)).join(''));
}

/** The repository whose top is this folder, such as a submodule that is checked out. */
export function repositoryAt(dir: string, { git }: Worktree): Worktree | undefined {
  const found = findWorktree(dir);
  return found?.root === dir ? new Worktree(found, git.env) : undefined;
}

/** The paths that differ between a worktree's disk and its last commit, as of now. */
export async function readUncommittedPaths({ git }: Worktree): Promise<string[]> {
  const entries = await git.fields(['status', '--porcelain', '-z', '-uall', '--no-renames'], LONG_GIT_TIMEOUT);
  return entries.map((entry) => entry.slice('XY '.length).replace(/\/$/, ''));
}

/** What the index of the repository at `root` holds with a mode: each path with its object's id. */
export async function indexEntries(git: Git, mode: '120000' | '160000'): Promise<[path: string, id: string][]> {
  const entries = await git.fields(['ls-files', '-z', '--stage'], LONG_GIT_TIMEOUT);
  return entries
    .filter((entry) => entry.startsWith(mode))
    .map((entry) => [entry.slice(entry.indexOf('\t') + 1), entry.split(' ')[1] as string]);
}

/** Git lists nothing that lies beyond a link. */
const isDirectlyIn = (root: string, path: string): boolean =>
  resolveRealPath(dirname(join(root, path))) === dirname(join(root, path)) && entryExists(join(root, path));

function removeWithEmptyFolders(root: string, path: string): void {
  if (!isDirectlyIn(root, path)) return;
  rmSync(join(root, path), { recursive: true, force: true });
  for (const folder of ancestors(dirname(join(root, path)))) {
    if (folder === root || listDir(folder).length) return;
    rmdirSync(folder);
  }
}

async function takeFromDisk(original: Worktree, git: Git, paths: readonly string[]): Promise<void> {
  const stage = (flags: string[], names: readonly string[]) =>
    git.bytes([...QUIETLY, 'update-index', ...flags, '-z', '--stdin'], {
      input: `${names.join('\0')}\0`,
      ...LONG_GIT_TIMEOUT,
    });
  for (const path of paths) removeWithEmptyFolders(git.dir, path);
  await stage(['--force-remove'], paths);
  const taken: string[] = [];
  for (const path of paths.filter((it) => isDirectlyIn(original.root, it))) {
    const [from, to] = [join(original.root, path), join(git.dir, path)];
    const inner = isFolder(from) ? repositoryAt(from, original) : undefined;
    if (isFolder(from) && !inner) continue; // a file has become a folder, whose own files are listed
    forceParentDirs(git.dir, path);
    const commit = (await inner?.head())?.commit;
    if (inner) await checkOutCopy(inner, to, { commit, fromDisk: await readUncommittedPaths(inner) });
    else await mirror(from, to);
    // Cargo and make go by time, and must not take an old file for one that they have built already.
    if (!isSymlink(to)) utimesSync(to, new Date(), new Date());
    if (!inner || commit) taken.push(path);
  }
  // Staged, so that `git ls-files` lists them.
  if (taken.length) await stage(['--add', '--remove', '--replace'], taken);
}

/** Fills the empty submodules of a checkout, from those that the original has checked out. */
export async function copySubmodules(
  original: Worktree,
  root: string,
  fromDisk: readonly string[] = [],
): Promise<void> {
  for (const [path, id] of await indexEntries(new Git(root, original.git.env), '160000')) {
    const inner = repositoryAt(join(original.root, path), original);
    if (!inner || listDir(join(root, path)).length || !(await inner.resolve(id))) continue;
    const within = fromDisk.flatMap((it) => (it.startsWith(`${path}/`) ? it.slice(path.length + 1) : []));
    await checkOutCopy(inner, join(root, path), { commit: id, fromDisk: within });
  }
}

/** Makes a repository at `root` with these contents. Nothing is written to the original's. */
export async function checkOutCopy(original: Worktree, root: string, contents: CopyContents): Promise<void> {
  const { commit: revision, fromDisk = [] } = contents;
  const commit = revision && ((await original.resolve(revision)) ?? revision);
  mkdirSync(root, { recursive: true });
  const git = new Git(root, original.git.env);
  await createRepository(original, git, commit);
  // By the original's git, which has the keys and the store that filters such as git-crypt and LFS need.
  const env = { GIT_DIR: original.gitDir, GIT_WORK_TREE: root, GIT_INDEX_FILE: join(root, '.git', 'index') };
  if (commit) await git.bytes([...QUIETLY, 'read-tree', '--reset', '-u', commit], { env, ...LONG_GIT_TIMEOUT });
  const submodules = fromDisk.length ? await indexEntries(git, '160000') : [];
  const own = fromDisk.filter((path) => !submodules.some(([folder]) => path.startsWith(`${folder}/`)));
  if (own.length) await takeFromDisk(original, git, own);
  await copySubmodules(original, root, fromDisk);
}
