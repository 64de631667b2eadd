// Checks out a copy's tracked files, into a git repository of its own that borrows the original's objects.
import { appendFileSync, mkdirSync, rmdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findWorktree } from '../../../project/repo/find-worktree.ts';
import { Git } from '../../../project/repo/git/git.ts';
import { parseGitStatus } from '../../../project/repo/git/git-output.ts';
import { withoutPlaceholders } from '../../../project/repo/git/placeholders.ts';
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
import { GITLINK_MODE } from '../file-listing.ts';
import { forceParentDirs, mirror } from './mirror.ts';

/** Which files a copy holds. */
export interface CopyContents {
  /** A full commit id. Undefined before the first commit. */
  commit: string | undefined;
  /** Paths to take from the disk instead of the commit. A path that is not on disk is left out of the copy. */
  fromDisk?: readonly string[];
  /** Paths that will be rewritten in the copy, so that output which was built from them is not copied. */
  willChange?: readonly string[];
}

const SYMLINK_MODE = '120000';

/** With any of these settings on, git would write beside the original's index, or run the person's hooks. */
const NO_SIDE_EFFECTS = ['core.splitIndex', 'core.fsmonitor', 'index.sparse', 'submodule.recurse']
  .map((key) => `${key}=false`)
  .concat('core.hooksPath=/dev/null')
  .flatMap((setting) => ['-c', setting]);

const COPIED_SETTINGS =
  /^(user\.(name|email)|core\.(autocrlf|eol|symlinks|filemode|excludesfile)|remote\..+\.(url|promisor))$/;
const COPIED_FILES = ['shallow', 'info/exclude', 'info/attributes'];

function configSection(key: string, value: string): string {
  const [, section, subsection, name] = /^([^.]+)\.(?:(.+)\.)?([^.]+)$/.exec(key) ?? [];
  // Tools may read a remote's URL, but a push from a copy must fail.
  const noPush = name === 'url' ? '\tpushurl = /dev/null\n' : '';
  const header = subsection ? `${section} ${JSON.stringify(subsection)}` : section;
  return `[${header}]\n\t${name} = ${JSON.stringify(value ?? 'true')}\n${noPush}`;
}

/** It gets the original's history, branches and tags, as tools like setuptools-scm derive a version from them. */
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
    ...Object.fromEntries(COPIED_FILES.map((name) => [name, readText(join(original.commonDir, name))])),
    'objects/info/alternates': `${join(original.commonDir, 'objects')}\n`,
    'packed-refs': refs && `${refs}\n`,
    HEAD: isOnBranch || !commit ? `ref: refs/heads/${isOnBranch ? head.branch : 'strut-copy'}\n` : `${commit}\n`,
  };
  for (const [name, text] of Object.entries(files)) {
    forceParentDirs(gitDir, name);
    if (text) writeFileSync(join(gitDir, name), text);
  }
  const settings = [...config].filter(([key]) => COPIED_SETTINGS.test(key));
  appendFileSync(join(gitDir, 'config'), settings.map(([key, value]) => configSection(key, value)).join(''));
}

/** The repository whose root is exactly `dir`, such as a submodule that is checked out. */
export function repositoryAt(dir: string, { git }: Worktree): Worktree | undefined {
  const found = findWorktree(dir);
  return found?.root === dir ? new Worktree(found, git.env) : undefined;
}

/** The paths at which a worktree differs from its last commit. Unlike `Worktree.status`, this is never cached. */
export async function readUncommittedPaths({ git }: Worktree): Promise<string[]> {
  const entries = await git.fields(['status', '--porcelain', '-z', '-uall', '--no-renames'], LONG_GIT_TIMEOUT);
  return withoutPlaceholders(git.dir, parseGitStatus(entries)).map(({ path }) => path.replace(/\/$/, ''));
}

type IndexEntry = { mode: string; id: string; path: string };

/** The submodules and symlinks in a repository's index. */
async function listSubmodulesAndLinks(git: Git): Promise<IndexEntry[]> {
  const records = await git.fields(['ls-files', '-z', '--stage'], LONG_GIT_TIMEOUT);
  return records
    .filter((record) => record.startsWith(GITLINK_MODE) || record.startsWith(SYMLINK_MODE))
    .map((record) => {
      const [mode = '', id = ''] = record.split(' ');
      return { mode, id, path: record.slice(record.indexOf('\t') + 1) };
    });
}

/** Whether a path exists and no folder above it is a symlink. Git tracks nothing behind a symlink. */
const existsWithoutLinks = (root: string, path: string): boolean =>
  resolveRealPath(dirname(join(root, path))) === dirname(join(root, path)) && entryExists(join(root, path));

/** Never follows a link, so nothing outside `root` is removed. */
export function removeWithEmptyFolders(root: string, path: string): void {
  if (!existsWithoutLinks(root, path)) return;
  rmSync(join(root, path), { recursive: true, force: true });
  for (const folder of ancestors(dirname(join(root, path)))) {
    if (folder === root || listDir(folder).length) return;
    rmdirSync(folder);
  }
}

/** Replaces these paths in the copy with what the original has on disk. */
async function takeFromDisk(original: Worktree, git: Git, paths: readonly string[]): Promise<void> {
  const stage = (flags: string[], names: readonly string[]) =>
    git.bytes([...NO_SIDE_EFFECTS, 'update-index', ...flags, '-z', '--stdin'], {
      input: `${names.join('\0')}\0`,
      ...LONG_GIT_TIMEOUT,
    });
  for (const path of paths) removeWithEmptyFolders(git.dir, path);
  await stage(['--force-remove'], paths);
  const taken: string[] = [];
  for (const path of paths.filter((it) => existsWithoutLinks(original.root, it))) {
    const [from, to] = [join(original.root, path), join(git.dir, path)];
    const nested = isFolder(from) ? repositoryAt(from, original) : undefined;
    if (isFolder(from) && !nested) continue; // A file became a folder, whose files are listed separately.
    forceParentDirs(git.dir, path);
    const commit = (await nested?.head())?.commit;
    if (nested) await checkOutCopy(nested, to, { commit, fromDisk: await readUncommittedPaths(nested) });
    else await mirror(from, to);
    // Cargo and make compare mtimes, and would take a file with an old one for already built.
    if (!isSymlink(to)) utimesSync(to, new Date(), new Date());
    if (!nested || commit) taken.push(path);
  }
  // Staged, so that `git ls-files` lists them.
  if (taken.length) await stage(['--add', '--remove', '--replace'], taken);
}

async function fillSubmodules(original: Worktree, root: string, entries: IndexEntry[], fromDisk: readonly string[]) {
  for (const { mode, id, path } of entries) {
    const nested = mode === GITLINK_MODE && repositoryAt(join(original.root, path), original);
    if (!nested || listDir(join(root, path)).length || !(await nested.resolve(id))) continue;
    const within = fromDisk.flatMap((it) => (it.startsWith(`${path}/`) ? it.slice(path.length + 1) : []));
    await checkOutCopy(nested, join(root, path), { commit: id, fromDisk: within });
  }
}

/** Fills the empty submodules of the checkout at `root`, from those that the original has checked out. */
export const copySubmodules = async (original: Worktree, root: string): Promise<void> =>
  fillSubmodules(original, root, await listSubmodulesAndLinks(new Git(root, original.git.env)), []);

/** Makes a repository at `root` with these contents, and returns its symlinks' full paths. It only reads `original`. */
export async function checkOutCopy(original: Worktree, root: string, contents: CopyContents): Promise<string[]> {
  const { commit, fromDisk = [] } = contents;
  mkdirSync(root, { recursive: true });
  const git = new Git(root, original.git.env);
  await createRepository(original, git, commit);
  // Use the original's git directory, which has the keys and data that filters like git-crypt and LFS need.
  const env = { GIT_DIR: original.gitDir, GIT_WORK_TREE: root, GIT_INDEX_FILE: join(root, '.git', 'index') };
  if (commit) await git.bytes([...NO_SIDE_EFFECTS, 'read-tree', '--reset', '-u', commit], { env, ...LONG_GIT_TIMEOUT });
  const entries = await listSubmodulesAndLinks(git);
  const submodules = entries.filter(({ mode }) => mode === GITLINK_MODE);
  const replaced = fromDisk.filter((it) => !submodules.some(({ path }) => it.startsWith(`${path}/`)));
  if (replaced.length) await takeFromDisk(original, git, replaced);
  const committed = entries.filter(({ path }) => !replaced.some((it) => `${path}/`.startsWith(`${it}/`)));
  await fillSubmodules(original, root, committed, fromDisk);
  return [...committed.map(({ path }) => path), ...replaced]
    .filter((path) => isSymlink(join(root, path)) && existsWithoutLinks(root, path))
    .map((path) => join(root, path));
}

/** Writes some files of a commit into the new folder `dir`, as git would check them out. It only reads `original`. */
export async function exportFiles(original: Worktree, commit: string, paths: readonly string[], dir: string) {
  mkdirSync(dir);
  if (!paths.length) return;
  const git = new Git(dir, original.git.env);
  const env = { GIT_DIR: original.gitDir, GIT_WORK_TREE: dir, GIT_INDEX_FILE: `${dir}.index` };
  await git.bytes([...NO_SIDE_EFFECTS, 'read-tree', '--no-sparse-checkout', commit], { env, ...LONG_GIT_TIMEOUT });
  const input = `${paths.join('\0')}\0`;
  await git.bytes([...NO_SIDE_EFFECTS, 'checkout-index', '-z', '--stdin'], { env, input, ...LONG_GIT_TIMEOUT });
}
