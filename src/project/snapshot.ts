// A project's files at one moment: a commit, and the files that differed from it. Taking one changes nothing in git.
import type { Stats } from 'node:fs';
import { join, posix } from 'node:path';
import { listDir } from '../base/files.ts';
import { sha256 } from '../base/hash.ts';
import { BY_PRODUCT, bytesAt, differingFrom, entryAt, modeOf, sameKind, treeOf } from '../repo/file-state.ts';
import { broughtByGit, headMoves, pathsIn } from '../repo/head-moves.ts';
import type { Worktree } from '../repo/worktree.ts';
import type { Project } from './project.ts';

const MAX_PLAIN_FILES = 5000;
const MAX_FILE_BYTES = 16 << 20;
const MAX_TOTAL_BYTES = 128 << 20;

/** A file too large to read is known by its size and time. */
type Print = { mode: number } & ({ digest: string; stamp?: never } | { digest?: never; stamp: string });

export interface Snapshot {
  at: number;
  commit?: string;
  /** How often HEAD had moved. Without it, what git has brought in since counts as changed too. */
  moves?: number;
  /** Uncommitted files; in a plain folder, all. Null for one that was deleted. */
  dirty: [path: string, print: Print | null][];
}

const stampOf = ({ size, mtimeMs }: Stats): string => `${size} ${mtimeMs}`;

/** Undefined for a plain folder with too many files to follow. */
async function dirtyFiles({ root, checkout }: Project): Promise<string[] | undefined> {
  if (checkout) {
    const status = await checkout.worktree.status();
    return [...new Set(pathsIn(status.filter(({ path, untracked }) => !(untracked && BY_PRODUCT.test(path)))))];
  }
  const files: string[] = [];
  const folders = [''];
  for (const folder of folders) {
    for (const entry of listDir(join(root, folder))) {
      if (!BY_PRODUCT.test(entry.name)) (entry.isDirectory() ? folders : files).push(posix.join(folder, entry.name));
    }
    if (files.length + folders.length > MAX_PLAIN_FILES) return undefined;
  }
  return files;
}

/** `keep` is handed the bytes of each uncommitted file. */
export async function takeSnapshot(
  project: Project,
  keep?: (digest: string, bytes: Buffer, path: string) => void,
): Promise<Snapshot | undefined> {
  const worktree = project.checkout?.worktree;
  const [paths, head, moves] = await Promise.all([
    dirtyFiles(project),
    worktree?.head(),
    worktree && headMoves(worktree),
  ]);
  let budget = MAX_TOTAL_BYTES;
  const printOf = (path: string): Print | null => {
    const stats = entryAt(project.root, path);
    if (!stats) return null;
    const mode = modeOf(stats);
    if (stats.size > Math.min(budget, MAX_FILE_BYTES)) return { mode, stamp: stampOf(stats) };
    budget -= stats.size;
    const bytes = bytesAt(project.root, path, stats);
    const digest = sha256(bytes);
    keep?.(digest, bytes, path);
    return { mode, digest };
  };
  const dirty = paths?.map((path): Snapshot['dirty'][number] => [path, printOf(path)]);
  return dirty && { at: Date.now(), commit: head?.commit, moves: moves?.length ?? 0, dirty };
}

function stillMatches(root: string, path: string, print: Print | null): boolean {
  const stats = entryAt(root, path);
  if (!stats || !print) return !stats && !print;
  if (!sameKind(print.mode, modeOf(stats))) return false;
  if (print.stamp) return print.stamp === stampOf(stats);
  return stats.size <= MAX_FILE_BYTES && print.digest === sha256(bytesAt(root, path, stats));
}

/** Files that were changed, added or deleted since, committed or not. Ignored ones and git's own doing are left out. */
export async function changedSince(project: Project, snapshot: Snapshot): Promise<string[]> {
  const { root, checkout } = project;
  const before = new Map(snapshot.dirty);
  const dirty = (await dirtyFiles(project)) ?? [];
  const changed = [...before].flatMap(([path, print]) => (stillMatches(root, path, print) ? [] : path));
  if (!checkout) return [...changed, ...dirty.filter((path) => !before.has(path) && entryAt(root, path))].sort();

  const { worktree } = checkout;
  const committed = pathsIn(await worktree.diff(snapshot.commit, (await worktree.head()).commit));
  const others = [...new Set([...dirty, ...committed])].filter((path) => !before.has(path));
  const tree = await treeOf(worktree, others.length > 0 ? snapshot.commit : undefined);
  changed.push(...(await differingFrom(worktree, tree, others)));
  if (changed.length === 0) return [];

  const [ignored, gits] = await Promise.all([
    worktree.ignores.among(changed.filter((path) => entryAt(root, path))),
    gitsOwnDoing(worktree, snapshot),
  ]);
  // A file that is no longer ignored shows up in git without being new.
  const rulesChanged = changed.some((path) => posix.basename(path) === '.gitignore');
  const isUncovered = (path: string) =>
    rulesChanged && !before.has(path) && !tree.has(path) && (entryAt(root, path)?.ctimeMs ?? 0) < snapshot.at;
  return changed.filter((path) => !ignored.has(path) && !gits.has(path) && !isUncovered(path)).sort();
}

async function gitsOwnDoing(worktree: Worktree, { commit, moves }: Snapshot): Promise<Set<string>> {
  if (moves === undefined) return new Set();
  const [status, brought, conflicts] = await Promise.all([
    worktree.status(),
    broughtByGit(worktree, commit, moves),
    worktree.conflicts(),
  ]);
  const dirty = new Set(pathsIn(status));
  const merged = worktree.isMidOperation() ? await stagedAsTheyAre(worktree) : [];
  return new Set([...brought.filter((path) => !dirty.has(path)), ...conflicts, ...merged]);
}

/** How a merge leaves the files that it brings, until it is committed. */
export const stagedAsTheyAre = async (worktree: Worktree): Promise<string[]> =>
  pathsIn((await worktree.status()).filter(({ staged, unstaged }) => staged && !unstaged));
