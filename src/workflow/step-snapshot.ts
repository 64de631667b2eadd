// A snapshot of the files as the current step began: a commit, plus copies of the uncommitted files.

import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../project/project.ts';
import { type FileContent, type GitTree, readGitTree, readTreeFile } from '../project/repo/file-state.ts';
import { pathsOfChanges } from '../project/repo/reflog.ts';
import { changedSince, type ProjectSnapshot, takeSnapshot } from '../project/snapshot.ts';
import { Refused } from '../shared/errors.ts';
import { listDir, readText, statOf } from '../shared/files.ts';
import { existingRunBranch, type WorkflowRun } from './workflow-run.ts';

const FORMAT = 1;
const INDEX_FILE = 'start.json';

const folderOf = ({ store, root }: Project): string => store.runs.stepFolder(root);

/** The files that a step or a branch started with. */
class StartingFiles {
  readonly #dirty: ReadonlyMap<string, ProjectSnapshot['dirty'][number][1]>;
  #tree?: Promise<GitTree>;

  constructor(
    private readonly project: Project,
    private readonly snapshot: ProjectSnapshot,
    /** The step's id. Absent if these are the files that the branch started with. */
    readonly step?: string,
  ) {
    this.#dirty = new Map(snapshot.dirty);
  }

  changedPaths(): Promise<string[]> {
    return changedSince(this.project, this.snapshot);
  }

  /** Those of `paths` that the run changed: an earlier step left them uncommitted, or this step committed them. */
  async filterChangedByRun(paths: string[]): Promise<string[]> {
    const { checkout } = this.project;
    const [excluded, head] = [await checkout?.excludedFiles(), await checkout?.head()];
    const diff = await checkout?.worktree.diff(this.snapshot.commit, head?.commit);
    const committed = new Set(pathsOfChanges(diff ?? []));
    return paths.filter((path) => !excluded?.has(path) && (!checkout || this.#dirty.has(path) || committed.has(path)));
  }

  /** False for an uncommitted file that was too large to copy. */
  hasContentFor(path: string): boolean {
    return !this.#dirty.get(path)?.stamp;
  }

  /** Undefined for a file that did not exist. */
  async contentOf(path: string): Promise<FileContent | undefined> {
    const saved = this.#dirty.get(path);
    if (saved?.digest) return { mode: saved.mode, bytes: readFileSync(join(folderOf(this.project), saved.digest)) };
    const worktree = this.project.checkout?.worktree;
    if (this.#dirty.has(path) || !worktree) return undefined;
    this.#tree ??= readGitTree(worktree, this.snapshot.commit);
    return readTreeFile(worktree, await this.#tree, path);
  }
}

/** Replaces the stored snapshot with one of the files as they are now. Call it under the run's lock. */
export async function saveStepSnapshot(project: Project, step: string): Promise<void> {
  const folder = folderOf(project);
  const { default: writeAtomically } = await import('write-file-atomic');
  mkdirSync(folder, { recursive: true });
  const inUse = new Set([INDEX_FILE]);
  const snapshot = await takeSnapshot(project, (digest, bytes) => {
    inUse.add(digest);
    if (statOf(join(folder, digest))?.size !== bytes.length)
      writeFileSync(join(folder, digest), bytes, { mode: 0o600 });
  });
  await writeAtomically(join(folder, INDEX_FILE), JSON.stringify({ format: FORMAT, step, snapshot }));
  for (const { name } of listDir(folder)) if (!inUse.has(name)) rmSync(join(folder, name), { force: true });
}

/** For an action that has changed files itself, so that a retry of the step does not blame the agent for them. */
export const retakeStepSnapshot = async (project: Project, step: string): Promise<void> =>
  saveStepSnapshot(await project.workspace.reopen(project), step);

/** Undefined if there is no snapshot, or git no longer has its commit. */
export async function loadStepSnapshot(project: Project): Promise<StartingFiles | undefined> {
  const { format, step, snapshot } = JSON.parse(readText(join(folderOf(project), INDEX_FILE)) ?? '{}');
  if (format !== FORMAT || !snapshot) return undefined;
  const hasMoved = snapshot.commit && snapshot.commit !== (await project.checkout?.head())?.commit;
  if (hasMoved && !(await project.checkout?.worktree.resolve(snapshot.commit))) return undefined;
  return new StartingFiles(project, snapshot, step);
}

/** What `strut restore` goes back to: the start of the step on the run's branch, and otherwise that of the branch. */
export async function loadRestorePoint(project: Project): Promise<StartingFiles> {
  const { checkout, root, store } = project;
  const step = await loadStepSnapshot(project);
  const run = step && store.runs.read<WorkflowRun>(root);
  const runBranch = run && (await existingRunBranch(run, checkout));
  if (step && run && (!runBranch || runBranch === (await checkout?.branch())?.name)) return step;
  if (!checkout) throw new Refused(`${root} has neither git nor a workflow step that strut could restore it from.`);
  // A branch with no base falls back to its last commit. An empty tree would make restoring delete every file.
  const commit = (await checkout.base()) ?? (await checkout.head()).commit;
  return new StartingFiles(project, { at: 0, commit, dirty: [] });
}
