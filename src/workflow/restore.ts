// `strut restore`: backs files up, then resets them to how the current step, or else the branch, started.

import { rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Project } from '../project/project.ts';
import { type FileContent, gitFileMode, lstatFile, readFileOrLink } from '../project/repo/file-state.ts';
import { pathsOfChanges } from '../project/repo/reflog.ts';
import { createFile, saveMoment, textDigest } from '../project/undo/store.ts';
import type { Workspace } from '../project/workspace.ts';
import { isAgent } from '../shared/caller.ts';
import { BadInput, Refused } from '../shared/errors.ts';
import {
  ancestors,
  decodeUtf8,
  isFolder,
  isWithin,
  listDir,
  relativePosixPath,
  statOf,
  walkFiles,
} from '../shared/files.ts';
import { getOrCompute } from '../shared/lazy.ts';
import { sample } from '../shared/text.ts';
import { isUnder, locateTypedPath } from './exclusions.ts';
import { loadRestorePoint } from './step-snapshot.ts';

/** `to` is "step ID" or "the branch". `copy` is the folder with the files as they were, if any had to be saved, and `undo` its id. */
export type RestoreResult = Awaited<ReturnType<typeof applyPlan>>;

interface RestorePlan {
  project: Project;
  to: string;
  /** The content to restore, by path. Undefined for a file to delete. */
  contents: Map<string, FileContent | undefined>;
  /** Paths to unstage. Their staged content would otherwise still be committed. */
  staged: string[];
}

async function planRestore(project: Project, paths: string[]): Promise<RestorePlan> {
  const { root, checkout } = project;
  const start = await loadRestorePoint(project);
  const overlaps = (path: string, file: string) => isUnder(path, file) || isUnder(file, path);
  const selected = (files: string[]) => files.filter((file) => paths.some((path) => overlaps(path, file)));
  const excluded = await checkout?.excludedFiles();
  const changed = selected(await start.changedPaths());
  const status = checkout && !checkout.worktree.isMidOperation() ? await checkout.worktree.status() : [];
  const staged = selected(pathsOfChanges(status.filter((entry) => entry.staged)));
  const affected = [...changed, ...staged];
  if (isAgent(project.caller.env)) {
    const personsFiles = affected.filter((file) => excluded?.has(file));
    if (personsFiles.length)
      throw new Refused(`${sample(personsFiles)} holds the person's uncommitted work. Nothing was changed.`);
    const unnamed = affected.filter((file) => !paths.some((path) => isUnder(file, path)));
    if (unnamed.length) {
      throw new Refused(
        `A folder may hold the person's changes too, as in ${sample(unnamed)}. Nothing was changed. Next: name each file that you yourself changed`,
      );
    }
  }

  for (const path of paths.filter((named) => !affected.some((file) => overlaps(named, file)))) {
    if (!lstatFile(root, path) && !statOf(join(root, path))) {
      throw new BadInput(`${join(root, path)} does not exist, and did not at the start. Nothing was changed.`);
    }
    if (path && (await checkout?.worktree.ignores.filterIgnored([path]))?.size) {
      throw new Refused(`Git ignores ${path}, so strut has no earlier content for it. Nothing was changed.`);
    }
  }
  const contents: RestorePlan['contents'] = new Map();
  for (const path of changed) {
    if (!start.hasContentFor(path))
      throw new Refused(`${path} was too large to keep when the step began. Nothing was changed.`);
    contents.set(path, await start.contentOf(path));
  }
  return { project, to: start.step ? `step ${start.step}` : 'the branch', contents, staged };
}

/** Everything that the plan would overwrite or delete, by its path in the backup. */
async function filesToBackUp({ project, contents, staged }: RestorePlan): Promise<Map<string, FileContent>> {
  const { root, checkout } = project;
  const found = new Map<string, FileContent>();
  for (const path of contents.keys()) {
    const replaced = isFolder(join(root, path))
      ? [...walkFiles(join(root, path))].map((file) => relativePosixPath(root, file))
      : [path];
    for (const file of replaced) {
      const stats = lstatFile(root, file);
      if (stats) found.set(file, { mode: gitFileMode(stats), bytes: readFileOrLink(root, file, stats) });
    }
  }
  if (!checkout) return found;
  for (const { path, unstaged } of await checkout.worktree.status()) {
    if (!unstaged || !staged.includes(path)) continue;
    const bytes = await checkout.worktree.git.bytes(['cat-file', 'blob', `:0:${path}`], { tolerate: [128] });
    found.set(`${path}.staged`, { mode: 0o600, bytes });
  }
  return found;
}

async function applyPlan(plan: RestorePlan) {
  const { project, to, contents, staged } = plan;
  const { root, checkout, caller } = project;
  const replaced = [...(await filesToBackUp(plan))].map(([path, saved]) => {
    const left = contents.get(path);
    return { path, ...saved, left: left && textDigest(decodeUtf8(left.bytes)) };
  });
  const cause = `strut restore ${sample([...contents.keys()])}`;
  const moment = replaced.length > 0 ? await saveMoment(project, replaced, { cause }) : undefined;
  if (staged.length > 0) {
    const args = ['--literal-pathspecs', 'reset', '-q', '--pathspec-from-file=-', '--pathspec-file-nul'];
    await checkout?.worktree.git.text(args, { input: staged.join('\0') });
  }
  const removed = [...contents].flatMap(([path, content]) => (content ? [] : path));
  for (const path of removed) rmSync(join(root, path), { force: true });
  for (const [path, content] of contents) {
    if (!content) continue;
    rmSync(join(root, path), { force: true, recursive: true });
    createFile(join(root, path), content);
  }
  for (const folder of removed.flatMap((path) => [...ancestors(dirname(join(root, path)))])) {
    const isRemovable = !isWithin(folder, root) && !isWithin(folder, caller.cwd) && isFolder(folder);
    if (isRemovable && listDir(folder).length === 0) rmdirSync(folder);
  }

  const restored = [...contents.keys()].filter((path) => contents.get(path));
  const outcome = { root, to, restored, removed, unstaged: staged, copy: moment?.folder, undo: moment?.id };
  const summary = `restored ${sample([...contents.keys()]) || 'nothing'} to the start of ${to}`;
  await project.audit({ kind: 'restore', summary, detail: outcome });
  return outcome;
}

/** Restores the typed paths, which may be in several projects. All are checked before any is changed. */
export async function restore(workspace: Workspace, typed: string[]): Promise<RestoreResult[]> {
  const named = new Map<Project, string[]>();
  for (const path of typed) {
    if (!path) throw new BadInput('An empty path names nothing to restore. Nothing was changed.');
    const location = locateTypedPath(workspace.caller.cwd, path);
    const project = await workspace.projectAt(isFolder(location) ? location : dirname(location));
    getOrCompute(named, project, () => []).push(relativePosixPath(project.root, location));
  }
  const plans = await Promise.all([...named].map(([project, paths]) => planRestore(project, paths)));
  return Promise.all(plans.map(applyPlan));
}
