// A project's files at one moment: a commit, and the files that differed from it. Taking one changes nothing in git.
import type { Stats } from 'node:fs';
import { join, posix } from 'node:path';
import { listDir } from '../shared/files.ts';
import { sha256 } from '../shared/hash.ts';
import type { Project } from './project.ts';
import {
  gitFileMode,
  isSameGitMode,
  lstatFile,
  pathsDifferingFromTree,
  readFileOrLink,
  readGitTree,
  TOOL_ARTIFACT_PATTERN,
} from './repo/file-state.ts';
import { filesReplacedByGit, pathsOfChanges, readHeadReflog } from './repo/reflog.ts';
import type { Worktree } from './repo/worktree.ts';

const MAX_PLAIN_FILES = 5000;
const MAX_FILE_BYTES = 16 << 20;
const MAX_TOTAL_BYTES = 128 << 20;

/** A file too large to read is known by its size and time. */
type Print = { mode: number } & ({ digest: string; stamp?: never } | { digest?: never; stamp: string });

export interface ProjectSnapshot {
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
    return [
      ...new Set(
        pathsOfChanges(status.filter(({ path, untracked }) => !(untracked && TOOL_ARTIFACT_PATTERN.test(path)))),
      ),
    ];
  }
  const files: string[] = [];
  const folders = [''];
  for (const folder of folders) {
    for (const entry of listDir(join(root, folder))) {
      if (!TOOL_ARTIFACT_PATTERN.test(entry.name))
        (entry.isDirectory() ? folders : files).push(posix.join(folder, entry.name));
    }
    if (files.length + folders.length > MAX_PLAIN_FILES) return undefined;
  }
  return files;
}

/** `keep` is handed the bytes of each uncommitted file. */
export async function takeSnapshot(
  project: Project,
  keep?: (digest: string, bytes: Buffer, path: string) => void,
): Promise<ProjectSnapshot | undefined> {
  const worktree = project.checkout?.worktree;
  const [paths, head, moves] = await Promise.all([
    dirtyFiles(project),
    worktree?.head(),
    worktree && readHeadReflog(worktree),
  ]);
  let budget = MAX_TOTAL_BYTES;
  const printOf = (path: string): Print | null => {
    const stats = lstatFile(project.root, path);
    if (!stats) return null;
    const mode = gitFileMode(stats);
    if (stats.size > Math.min(budget, MAX_FILE_BYTES)) return { mode, stamp: stampOf(stats) };
    budget -= stats.size;
    const bytes = readFileOrLink(project.root, path, stats);
    const digest = sha256(bytes);
    keep?.(digest, bytes, path);
    return { mode, digest };
  };
  const dirty = paths?.map((path): ProjectSnapshot['dirty'][number] => [path, printOf(path)]);
  return dirty && { at: Date.now(), commit: head?.commit, moves: moves?.length ?? 0, dirty };
}

function stillMatches(root: string, path: string, print: Print | null): boolean {
  const stats = lstatFile(root, path);
  if (!stats || !print) return !stats && !print;
  if (!isSameGitMode(print.mode, gitFileMode(stats))) return false;
  if (print.stamp) return print.stamp === stampOf(stats);
  return stats.size <= MAX_FILE_BYTES && print.digest === sha256(readFileOrLink(root, path, stats));
}

/** Files that were changed, added or deleted since, committed or not. Ignored ones and git's own doing are left out. */
export async function changedSince(project: Project, snapshot: ProjectSnapshot): Promise<string[]> {
  const { root, checkout } = project;
  const before = new Map(snapshot.dirty);
  const dirty = (await dirtyFiles(project)) ?? [];
  const changed = [...before].flatMap(([path, print]) => (stillMatches(root, path, print) ? [] : path));
  if (!checkout) return [...changed, ...dirty.filter((path) => !before.has(path) && lstatFile(root, path))].sort();

  const { worktree } = checkout;
  const committed = pathsOfChanges(await worktree.diff(snapshot.commit, (await worktree.head()).commit));
  const others = [...new Set([...dirty, ...committed])].filter((path) => !before.has(path));
  const tree = await readGitTree(worktree, others.length > 0 ? snapshot.commit : undefined);
  changed.push(...(await pathsDifferingFromTree(worktree, tree, others)));
  if (changed.length === 0) return [];

  const [ignored, gits] = await Promise.all([
    worktree.ignores.filterIgnored(changed.filter((path) => lstatFile(root, path))),
    gitsOwnDoing(worktree, snapshot),
  ]);
  // A file that is no longer ignored shows up in git without being new.
  const rulesChanged = changed.some((path) => posix.basename(path) === '.gitignore');
  const isUncovered = (path: string) =>
    rulesChanged && !before.has(path) && !tree.has(path) && (lstatFile(root, path)?.ctimeMs ?? 0) < snapshot.at;
  return changed.filter((path) => !ignored.has(path) && !gits.has(path) && !isUncovered(path)).sort();
}

async function gitsOwnDoing(worktree: Worktree, { commit, moves }: ProjectSnapshot): Promise<Set<string>> {
  if (moves === undefined) return new Set();
  const [status, brought, conflicts] = await Promise.all([
    worktree.status(),
    filesReplacedByGit(worktree, commit, moves),
    worktree.conflicts(),
  ]);
  const dirty = new Set(pathsOfChanges(status));
  const merged = worktree.isMidOperation() ? await fullyStagedPaths(worktree) : [];
  return new Set([...brought.filter((path) => !dirty.has(path)), ...conflicts, ...merged]);
}

/** How a merge leaves the files that it brings, until it is committed. */
export const fullyStagedPaths = async (worktree: Worktree): Promise<string[]> =>
  pathsOfChanges((await worktree.status()).filter(({ staged, unstaged }) => staged && !unstaged));
