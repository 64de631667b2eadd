// Reads a file's mode and content from the disk or from a commit, and compares the two.
import { lstatSync, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { isFolder, resolveRealPath } from '../../shared/files.ts';
import type { Worktree } from './worktree.ts';

export const SYMLINK_MODE = 0o120000;
const FILE = 0o100000;
const SUBMODULE = 0o160000;

/** Made by running code or an editor, and never part of a change even where git is not told to ignore them. */
export const TOOL_ARTIFACT_PATTERN =
  /(^|\/)(\.git|node_modules|\.venv|__pycache__|\.(pytest|mypy|ruff)_cache|\.pipeline|\.DS_Store|\.coverage|\..+\.sw[op])(\/|$)/;

export interface FileContent {
  /** Type and permission bits, as git and `stat` both write them. */
  mode: number;
  /** For a link, its target. */
  bytes: Buffer;
}

/** Undefined unless the path is a file or a link, and is not reached through a linked folder. */
export function lstatFile(root: string, path: string): Stats | undefined {
  const location = join(root, path);
  const folder = dirname(location);
  if (!isFolder(folder) || resolveRealPath(folder) !== folder) return undefined;
  const stats = lstatSync(location, { throwIfNoEntry: false });
  return stats?.isFile() || stats?.isSymbolicLink() ? stats : undefined;
}

export const gitFileMode = (stats: Stats): number =>
  stats.isSymbolicLink() ? SYMLINK_MODE : FILE | (stats.mode & 0o777);

/** Compares file type and the owner's execute bit, the only permission that git tracks. */
export const isSameGitMode = (a: number, b: number): boolean => ((a ^ b) & 0o170100) === 0;

export const readFileOrLink = (root: string, path: string, stats: Stats): Buffer =>
  stats.isSymbolicLink() ? readlinkSync(join(root, path), 'buffer') : readFileSync(join(root, path));

export type GitTree = ReadonlyMap<string, { mode: number; id: string }>;

export async function readGitTree({ git }: Worktree, commit: string | undefined): Promise<GitTree> {
  const rows = commit ? await git.fields(['ls-tree', '-r', '-z', commit]) : [];
  const entries = rows.map((row) => {
    const [mode = '', , id = ''] = row.split(/[ \t]/, 3);
    return [row.slice(row.indexOf('\t') + 1), { mode: Number.parseInt(mode, 8), id }] as const;
  });
  return new Map(entries.filter(([, { mode }]) => mode !== SUBMODULE));
}

/** A file from `tree` as a checkout would write it: with its line endings converted and its filters applied. */
export async function readTreeFile({ git }: Worktree, tree: GitTree, path: string): Promise<FileContent | undefined> {
  const entry = tree.get(path);
  if (!entry) return undefined;
  const form = entry.mode === SYMLINK_MODE ? ['blob'] : ['--filters', `--path=${path}`];
  return { mode: entry.mode, bytes: await git.bytes(['cat-file', ...form, entry.id]) };
}

const quoted = (path: string): string =>
  `"${path.replace(/["\\\n\r]/g, (letter) => `\\${letter.charCodeAt(0).toString(8).padStart(3, '0')}`)}"`;

/** Those of `paths` whose content or mode on disk differs from the tree's. */
export async function pathsDifferingFromTree(worktree: Worktree, tree: GitTree, paths: string[]): Promise<string[]> {
  const { root, git } = worktree;
  // The setting costs a git process, so it is read only once a mode differs.
  const tracksModes = async () => (await worktree.config()).get('core.filemode') !== 'false';
  const differing: string[] = [];
  const toHash: string[] = [];
  for (const path of paths) {
    const [old, stats] = [tree.get(path), lstatFile(root, path)];
    if (!old && !stats) continue;
    if (!old || !stats || (!isSameGitMode(old.mode, gitFileMode(stats)) && (await tracksModes()))) differing.push(path);
    else if (stats.isFile()) toHash.push(path);
    else if (!(await readTreeFile(worktree, tree, path))?.bytes.equals(readFileOrLink(root, path, stats)))
      differing.push(path);
  }
  if (toHash.length === 0) return differing;
  const input = `${toHash.map(quoted).join('\n')}\n`;
  const ids = (await git.text(['hash-object', '--stdin-paths'], { input })).split('\n');
  return [...differing, ...toHash.filter((path, index) => ids[index] !== tree.get(path)?.id)];
}
