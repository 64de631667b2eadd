// `strut restore`: saves a copy, then puts back what the step, or else the branch, started with.

import { chmodSync, mkdirSync, mkdtempSync, rmdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { realLocationNoFollow } from '../effects/paths.ts';
import type { Project } from '../project/project.ts';
import { type FileContent, gitFileMode, lstatFile, readFileOrLink, SYMLINK_MODE } from '../project/repo/file-state.ts';
import { pathsOfChanges } from '../project/repo/reflog.ts';
import type { Workspace } from '../project/workspace.ts';
import { isAgent } from '../shared/caller.ts';
import { BadInput, Refused } from '../shared/errors.ts';
import {
  absoluteFrom,
  ancestors,
  isFolder,
  isWithin,
  listDir,
  relativePosixPath,
  statOf,
  walkFiles,
} from '../shared/files.ts';
import { getOrCompute } from '../shared/lazy.ts';
import { sample } from '../shared/text.ts';
import { loadRestorePoint } from './step-snapshot.ts';

/** In the git folder, or else in strut's own. */
export const RESTORED_FOLDER = 'strut-restored';

export interface RestoreResult {
  root: string;
  /** "step ID" or "the branch". */
  to: string;
  restored: string[];
  removed: string[];
  unstaged: string[];
  /** The folder that holds the files as they were before. Absent if there was nothing to save. */
  copy?: string;
}

interface Plan {
  project: Project;
  to: string;
  contents: Map<string, FileContent | undefined>;
  /** What is staged of these would otherwise still be committed. */
  staged: string[];
}

async function plan(project: Project, paths: string[]): Promise<Plan> {
  const { root, checkout } = project;
  const start = await loadRestorePoint(project);
  const covers = (path: string, file: string) => isWithin(`/${path}`, `/${file}`) || isWithin(`/${file}`, `/${path}`);
  const among = (files: string[]) => files.filter((file) => paths.some((path) => covers(path, file)));
  const theirs = await checkout?.excludedFiles();
  const changed = among(await start.changedPaths());
  const status = checkout && !checkout.worktree.isMidOperation() ? await checkout.worktree.status() : [];
  const staged = among(pathsOfChanges(status.filter((entry) => entry.staged)));
  if (isAgent(project.caller.env)) {
    const all = [...changed, ...staged];
    const persons = all.filter((file) => theirs?.has(file));
    if (persons.length)
      throw new Refused(`${sample(persons)} holds the person's uncommitted work. Nothing was changed.`);
    const swept = all.filter((file) => !paths.some((path) => isWithin(`/${file}`, `/${path}`)));
    if (swept.length) {
      throw new Refused(
        `A folder may hold the person's changes too, as in ${sample(swept)}. Nothing was changed. Next: name each file that you yourself changed`,
      );
    }
  }

  for (const path of paths.filter((named) => ![...changed, ...staged].some((file) => covers(named, file)))) {
    if (!lstatFile(root, path) && !statOf(join(root, path))) {
      throw new BadInput(`${join(root, path)} does not exist, and did not at the start. Nothing was changed.`);
    }
    if (path && (await checkout?.worktree.ignores.filterIgnored([path]))?.size) {
      throw new Refused(`Git ignores ${path}, so strut has no earlier content for it. Nothing was changed.`);
    }
  }
  const contents: Plan['contents'] = new Map();
  for (const path of changed) {
    if (!start.hasContentFor(path))
      throw new Refused(`${path} was too large to keep when the step began. Nothing was changed.`);
    contents.set(path, await start.contentOf(path));
  }
  return { project, to: start.step ? `step ${start.step}` : 'the branch', contents, staged };
}

function place(location: string, { mode, bytes }: FileContent): void {
  mkdirSync(dirname(location), { recursive: true });
  if (mode === SYMLINK_MODE) {
    symlinkSync(bytes, location);
  } else {
    writeFileSync(location, bytes, { flag: 'wx', mode });
    chmodSync(location, mode);
  }
}

/** Everything that the plan would replace, under the name that its copy gets. */
async function atRisk({ project: { root, checkout }, contents, staged }: Plan): Promise<Map<string, FileContent>> {
  const found = new Map<string, FileContent>();
  for (const path of contents.keys()) {
    const inTheWay = isFolder(join(root, path))
      ? [...walkFiles(join(root, path))].map((file) => relativePosixPath(root, file))
      : [path];
    for (const file of inTheWay) {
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

/** The copy goes where neither git nor a test runner looks. */
export function backUpFiles({ checkout, store }: Project, files: Map<string, FileContent>): string {
  const shelf = join(checkout?.worktree.commonDir ?? store.dir, RESTORED_FOLDER);
  mkdirSync(shelf, { recursive: true });
  const copy = mkdtempSync(join(shelf, `${new Date().toISOString().replace(/[-:]|\..*/g, '')}-`));
  for (const [path, content] of files) place(join(copy, path), content);
  return copy;
}

async function carryOut(planned: Plan): Promise<RestoreResult> {
  const { project, to, contents, staged } = planned;
  const { root, checkout, caller } = project;
  const replaced = await atRisk(planned);
  const copy = replaced.size > 0 ? backUpFiles(project, replaced) : undefined;
  if (staged.length > 0) {
    const args = ['--literal-pathspecs', 'reset', '-q', '--pathspec-from-file=-', '--pathspec-file-nul'];
    await checkout?.worktree.git.text(args, { input: staged.join('\0') });
  }
  const removed = [...contents].flatMap(([path, content]) => (content ? [] : path));
  for (const path of removed) rmSync(join(root, path), { force: true });
  for (const [path, content] of contents) {
    if (!content) continue;
    rmSync(join(root, path), { force: true, recursive: true });
    place(join(root, path), content);
  }
  for (const folder of removed.flatMap((path) => [...ancestors(dirname(join(root, path)))])) {
    const isSpent = !isWithin(folder, root) && !isWithin(folder, caller.cwd) && isFolder(folder);
    if (isSpent && listDir(folder).length === 0) rmdirSync(folder);
  }

  const restored = [...contents.keys()].filter((path) => contents.get(path));
  const outcome = { root, to, restored, removed, unstaged: staged, copy };
  const summary = `restored ${sample([...contents.keys()]) || 'nothing'} to the start of ${to}`;
  await project.audit({ kind: 'restore', summary, detail: outcome });
  return outcome;
}

/** Every path is looked at before any is changed. */
export async function restore(workspace: Workspace, typed: string[]): Promise<RestoreResult[]> {
  const named = new Map<Project, string[]>();
  for (const path of typed) {
    if (!path) throw new BadInput('An empty path names nothing to restore. Nothing was changed.');
    const location = realLocationNoFollow(absoluteFrom(workspace.caller.cwd, path));
    const project = await workspace.projectAt(isFolder(location) ? location : dirname(location));
    getOrCompute(named, project, () => []).push(relativePosixPath(project.root, location));
  }
  const plans = await Promise.all([...named].map(([project, paths]) => plan(project, paths)));
  return Promise.all(plans.map(carryOut));
}
