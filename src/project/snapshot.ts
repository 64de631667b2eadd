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
import type { StatusEntry } from './repo/git/git-output.ts';
import { filesReplacedByGit, pathsOfChanges, readHeadReflog } from './repo/reflog.ts';
import type { Worktree } from './repo/worktree.ts';

const MAX_PLAIN_FILES = 5000;
const MAX_FILE_BYTES = 16 << 20;
const MAX_TOTAL_BYTES = 128 << 20;

/** A file too large to hash is identified by its size and modification time. */
type Fingerprint = { mode: number } & ({ digest: string; stamp?: never } | { digest?: never; stamp: string });

export interface ProjectSnapshot {
  at: number;
  commit?: string;
  /** The length of HEAD's reflog. If it is absent, files that git has replaced since also count as changed. */
  moves?: number;
  /** Uncommitted files; in a plain folder, all. Null for one that was deleted. */
  dirty: [path: string, fingerprint: Fingerprint | null][];
}

const stampOf = ({ size, mtimeMs }: Stats): string => `${size} ${mtimeMs}`;

/** The uncommitted files or, in a plain folder, all files. Undefined for a plain folder with too many to track. */
async function dirtyFiles({ root, checkout }: Project): Promise<string[] | undefined> {
  if (checkout) {
    const isWork = ({ path, untracked }: StatusEntry) => !(untracked && TOOL_ARTIFACT_PATTERN.test(path));
    return [...new Set(pathsOfChanges((await checkout.worktree.status()).filter(isWork)))];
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

/** `onFile` receives the bytes of each file that is hashed. Undefined for a plain folder with too many files. */
export async function takeSnapshot(
  project: Project,
  onFile?: (digest: string, bytes: Buffer, path: string) => void,
): Promise<ProjectSnapshot | undefined> {
  const worktree = project.checkout?.worktree;
  const [paths, head, moves] = await Promise.all([
    dirtyFiles(project),
    worktree?.head(),
    worktree && readHeadReflog(worktree),
  ]);
  let budget = MAX_TOTAL_BYTES;
  const fingerprintOf = (path: string): Fingerprint | null => {
    const stats = lstatFile(project.root, path);
    if (!stats) return null;
    const mode = gitFileMode(stats);
    if (stats.size > Math.min(budget, MAX_FILE_BYTES)) return { mode, stamp: stampOf(stats) };
    budget -= stats.size;
    const bytes = readFileOrLink(project.root, path, stats);
    const digest = sha256(bytes);
    onFile?.(digest, bytes, path);
    return { mode, digest };
  };
  const dirty = paths?.map((path): ProjectSnapshot['dirty'][number] => [path, fingerprintOf(path)]);
  return dirty && { at: Date.now(), commit: head?.commit, moves: moves?.length ?? 0, dirty };
}

function stillMatches(root: string, path: string, fingerprint: Fingerprint | null): boolean {
  const stats = lstatFile(root, path);
  if (!stats || !fingerprint) return !stats && !fingerprint;
  if (!isSameGitMode(fingerprint.mode, gitFileMode(stats))) return false;
  if (fingerprint.stamp) return fingerprint.stamp === stampOf(stats);
  return stats.size <= MAX_FILE_BYTES && fingerprint.digest === sha256(readFileOrLink(root, path, stats));
}

/** Files changed, added or deleted since the snapshot, committed or not. Leaves out ignored files, and changes that git made. */
export async function changedSince(project: Project, snapshot: ProjectSnapshot): Promise<string[]> {
  const { root, checkout } = project;
  const before = new Map(snapshot.dirty);
  const dirty = (await dirtyFiles(project)) ?? [];
  const changed = [...before].flatMap(([path, fingerprint]) => (stillMatches(root, path, fingerprint) ? [] : path));
  if (!checkout) return [...changed, ...dirty.filter((path) => !before.has(path) && lstatFile(root, path))].sort();

  const { worktree } = checkout;
  const committed = pathsOfChanges(await worktree.diff(snapshot.commit, (await worktree.head()).commit));
  const others = [...new Set([...dirty, ...committed])].filter((path) => !before.has(path));
  const tree = await readGitTree(worktree, others.length > 0 ? snapshot.commit : undefined);
  changed.push(...(await pathsDifferingFromTree(worktree, tree, others)));
  if (changed.length === 0) return [];

  const [ignored, byGit] = await Promise.all([
    worktree.ignores.filterIgnored(changed.filter((path) => lstatFile(root, path))),
    filesChangedByGit(worktree, snapshot),
  ]);
  // A file that is no longer ignored shows up in git without being new.
  const rulesChanged = changed.some((path) => posix.basename(path) === '.gitignore');
  const isNewlyUnignored = (path: string) =>
    rulesChanged && !before.has(path) && !tree.has(path) && (lstatFile(root, path)?.ctimeMs ?? 0) < snapshot.at;
  return changed.filter((path) => !ignored.has(path) && !byGit.has(path) && !isNewlyUnignored(path)).sort();
}

async function filesChangedByGit(worktree: Worktree, { commit, moves }: ProjectSnapshot): Promise<Set<string>> {
  if (moves === undefined) return new Set();
  const [status, replaced, conflicts] = await Promise.all([
    worktree.status(),
    filesReplacedByGit(worktree, commit, moves),
    worktree.conflicts(),
  ]);
  const dirty = new Set(pathsOfChanges(status));
  const merged = worktree.isMidOperation() ? await fullyStagedPaths(worktree) : [];
  return new Set([...replaced.filter((path) => !dirty.has(path)), ...conflicts, ...merged]);
}

/** Paths that are staged with no further edits, which is how an uncommitted merge leaves the files that it changed. */
export const fullyStagedPaths = async (worktree: Worktree): Promise<string[]> =>
  pathsOfChanges((await worktree.status()).filter(({ staged, unstaged }) => staged && !unstaged));
