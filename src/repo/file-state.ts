// One file as it lies on disk or in a commit: its kind and its bytes.
import { lstatSync, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { isFolder, realLocation } from '../base/files.ts';
import type { Worktree } from './worktree.ts';

export const LINK = 0o120000;
const FILE = 0o100000;
const SUBMODULE = 0o160000;

/** Made by running code or an editor, and never part of a change even where git is not told to ignore them. */
export const BY_PRODUCT =
  /(^|\/)(\.git|node_modules|\.venv|__pycache__|\.(pytest|mypy|ruff)_cache|\.pipeline|\.DS_Store|\.coverage|\..+\.sw[op])(\/|$)/;

export interface Content {
  /** Type and permission bits, as git and `stat` both write them. */
  mode: number;
  /** For a link, its target. */
  bytes: Buffer;
}

/** Undefined for anything but a file or a link that is really at this path. */
export function entryAt(root: string, path: string): Stats | undefined {
  const location = join(root, path);
  const folder = dirname(location);
  if (!isFolder(folder) || realLocation(folder) !== folder) return undefined;
  const stats = lstatSync(location, { throwIfNoEntry: false });
  return stats?.isFile() || stats?.isSymbolicLink() ? stats : undefined;
}

export const modeOf = (stats: Stats): number => (stats.isSymbolicLink() ? LINK : FILE | (stats.mode & 0o777));

/** Of the permissions, git keeps only whether the owner may run the file. */
export const sameKind = (a: number, b: number): boolean => ((a ^ b) & 0o170100) === 0;

export const bytesAt = (root: string, path: string, stats: Stats): Buffer =>
  stats.isSymbolicLink() ? readlinkSync(join(root, path), 'buffer') : readFileSync(join(root, path));

export type Tree = ReadonlyMap<string, { mode: number; id: string }>;

export async function treeOf({ git }: Worktree, commit: string | undefined): Promise<Tree> {
  const rows = commit ? await git.fields(['ls-tree', '-r', '-z', commit]) : [];
  const entries = rows.map((row) => {
    const [mode = '', , id = ''] = row.split(/[ \t]/, 3);
    return [row.slice(row.indexOf('\t') + 1), { mode: Number.parseInt(mode, 8), id }] as const;
  });
  return new Map(entries.filter(([, { mode }]) => mode !== SUBMODULE));
}

/** As a checkout would write it: with its line endings, and through its filters. */
export async function contentIn({ git }: Worktree, tree: Tree, path: string): Promise<Content | undefined> {
  const entry = tree.get(path);
  if (!entry) return undefined;
  const form = entry.mode === LINK ? ['blob'] : ['--filters', `--path=${path}`];
  return { mode: entry.mode, bytes: await git.bytes(['cat-file', ...form, entry.id]) };
}

const quoted = (path: string): string =>
  `"${path.replace(/["\\\n\r]/g, (letter) => `\\${letter.charCodeAt(0).toString(8).padStart(3, '0')}`)}"`;

/** Those of `paths` that are not on disk as the tree has them. */
export async function differingFrom(worktree: Worktree, tree: Tree, paths: string[]): Promise<string[]> {
  const { root, git } = worktree;
  const keepsModes = (await worktree.config()).get('core.filemode') !== 'false';
  const differing: string[] = [];
  const toHash: string[] = [];
  for (const path of paths) {
    const [old, stats] = [tree.get(path), entryAt(root, path)];
    if (!old && !stats) continue;
    if (!old || !stats || (keepsModes && !sameKind(old.mode, modeOf(stats)))) differing.push(path);
    else if (stats.isFile()) toHash.push(path);
    else if (!(await contentIn(worktree, tree, path))?.bytes.equals(bytesAt(root, path, stats))) differing.push(path);
  }
  if (toHash.length === 0) return differing;
  const input = `${toHash.map(quoted).join('\n')}\n`;
  const ids = (await git.text(['hash-object', '--stdin-paths'], { input })).split('\n');
  return [...differing, ...toHash.filter((path, index) => ids[index] !== tree.get(path)?.id)];
}
