// What the current step started with. Uncommitted files are copied into strut's own folder.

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
const INDEX = 'start.json';

const folderOf = ({ store, root }: Project): string => store.runs.stepFolder(root);

/** The files that a step or a branch started with. */
class Start {
  readonly #dirty: ReadonlyMap<string, ProjectSnapshot['dirty'][number][1]>;
  #tree?: Promise<GitTree>;

  constructor(
    private readonly project: Project,
    private readonly snapshot: ProjectSnapshot,
    /** Absent for a branch. */
    readonly step?: string,
  ) {
    this.#dirty = new Map(snapshot.dirty);
  }

  changedPaths(): Promise<string[]> {
    return changedSince(this.project, this.snapshot);
  }

  /** Those of `paths` that an earlier step changed and left uncommitted, or that were committed during this one. */
  async filterChangedByRun(paths: string[]): Promise<string[]> {
    const { checkout } = this.project;
    const [theirs, head] = [await checkout?.excludedFiles(), await checkout?.head()];
    const committed = new Set(
      pathsOfChanges((await checkout?.worktree.diff(this.snapshot.commit, head?.commit)) ?? []),
    );
    return paths.filter((path) => !theirs?.has(path) && (!checkout || this.#dirty.has(path) || committed.has(path)));
  }

  /** False for an uncommitted file that was too large to copy. */
  hasContentFor(path: string): boolean {
    return !this.#dirty.get(path)?.stamp;
  }

  /** Undefined for a file that did not exist. */
  async contentOf(path: string): Promise<FileContent | undefined> {
    const print = this.#dirty.get(path);
    if (print?.digest) return { mode: print.mode, bytes: readFileSync(join(folderOf(this.project), print.digest)) };
    const worktree = this.project.checkout?.worktree;
    if (this.#dirty.has(path) || !worktree) return undefined;
    this.#tree ??= readGitTree(worktree, this.snapshot.commit);
    return readTreeFile(worktree, await this.#tree, path);
  }
}

/** Call it under the run's lock. */
export async function saveStepSnapshot(project: Project, step: string): Promise<void> {
  const folder = folderOf(project);
  const { default: writeAtomically } = await import('write-file-atomic');
  mkdirSync(folder, { recursive: true });
  const wanted = new Set([INDEX]);
  const snapshot = await takeSnapshot(project, (digest, bytes) => {
    wanted.add(digest);
    if (statOf(join(folder, digest))?.size !== bytes.length)
      writeFileSync(join(folder, digest), bytes, { mode: 0o600 });
  });
  await writeAtomically(join(folder, INDEX), JSON.stringify({ format: FORMAT, step, snapshot }));
  for (const { name } of listDir(folder)) if (!wanted.has(name)) rmSync(join(folder, name), { force: true });
}

/** Undefined where none was kept, or git has since dropped its commit. */
export async function loadStepSnapshot(project: Project): Promise<Start | undefined> {
  const { format, step, snapshot } = JSON.parse(readText(join(folderOf(project), INDEX)) ?? '{}');
  if (format !== FORMAT || !snapshot) return undefined;
  if (snapshot.commit && !(await project.checkout?.worktree.resolve(snapshot.commit))) return undefined;
  return new Start(project, snapshot, step);
}

/** What restoring goes back to: the step's start while on the run's branch, else the branch's. */
export async function loadRestorePoint(project: Project): Promise<Start> {
  const { checkout, root, store } = project;
  const step = await loadStepSnapshot(project);
  const running = step && store.runs.read<WorkflowRun>(root);
  const home = running && (await existingRunBranch(running, checkout));
  if (step && running && (!home || home === (await checkout?.branch())?.name)) return step;
  if (!checkout) throw new Refused(`${root} has neither git nor a workflow step that strut could restore it from.`);
  // With no protected branch to start from, the last commit is a safer guess than nothing at all.
  const commit = (await checkout.base()) ?? (await checkout.head()).commit;
  return new Start(project, { at: 0, commit, dirty: [] });
}
