// Excluded files: the person's uncommitted work, which a run leaves out of its checks, reviews and commits.

import { realLocationNoFollow } from '../effects/paths.ts';
import { runSlotForExclusions } from '../project/excluded-files.ts';
import type { Project } from '../project/project.ts';
import { specFinder } from '../project/repo/specs/spec-finder.ts';
import { uncommittedPaths } from '../project/repo/uncommitted.ts';
import { isAgent } from '../shared/caller.ts';
import { BadInput, Refused } from '../shared/errors.ts';
import { absoluteFrom, isWithin, relativePosixPath } from '../shared/files.ts';
import { run } from '../shared/problem.ts';
import { sample } from '../shared/text.ts';
import { PIPELINE_DIR } from './outputs.ts';
import { isSpecOfRun } from './spec-ownership.ts';
import { loadStepSnapshot } from './step-snapshot.ts';
import { updateStoredRun, type WorkflowRun } from './workflow-run.ts';

const MAX_NAMED = 10;

/** Whether `path` is `folder` or lies inside it. Both are relative to the project root. */
export const isUnder = (folder: string, path: string): boolean => isWithin(`/${folder}`, `/${path}`);

/** Every file that is uncommitted when a run starts, except the Markdown of the spec that the run will work from. */
export async function exclusionsAtStart(project: Project, started: WorkflowRun): Promise<string[]> {
  const { checkout } = project;
  if (!checkout) return [];
  const paths = (await uncommittedPaths(checkout.worktree)).filter((path) => !isUnder(PIPELINE_DIR, path));
  const spec = paths.length ? await specFinder(checkout).findOrDefault() : undefined;
  if (!spec || !(await isSpecOfRun(project, started, spec.path))) return paths;
  return paths.filter((path) => !(isUnder(spec.path, path) && /\.md$/i.test(path)));
}

/** The notice that is printed when a run starts with excluded files. */
export const describeExclusions = (paths: string[]): string =>
  `Left alone, as the person's uncommitted work: ${sample(paths, MAX_NAMED)}. ` +
  `${paths.length > 1 ? 'They are' : 'It is'} in no check, review or commit of this run. ` +
  'If the change needs such a file, `strut-workflow include FILE` asks the person for it.';

/** Updates the run whose exclusions apply to this branch, whether it is under way or finished. */
async function updateExclusions(project: Project, change: (stored: WorkflowRun) => Partial<WorkflowRun>) {
  const slot = project.checkout && (await runSlotForExclusions(project.store.runs, project.checkout.worktree));
  if (slot) await updateStoredRun(project, change, slot);
}

/** Makes excluded files part of the run. */
export const removeExclusions = (project: Project, paths: string[]): Promise<void> =>
  updateExclusions(project, ({ excluded = [], included = [] }) => {
    const released = new Set(paths);
    return { excluded: excluded.filter((path) => !released.has(path)), included: [...included, ...paths] };
  });

/** The absolute path that a command's argument names. A link at its end is not followed. */
export const locateTypedPath = (cwd: string, typed: string): string => realLocationNoFollow(absoluteFrom(cwd, typed));

/** The `files` that the typed paths name or contain. Throws `BadInput` for a path that matches none. */
function matchTypedPaths({ root, caller }: Project, typed: string[], files: string[], noMatchReason: string): string[] {
  return typed.flatMap((typedPath) => {
    const target = relativePosixPath(root, locateTypedPath(caller.cwd, typedPath));
    const found = typedPath && !target.startsWith('../') ? files.filter((path) => isUnder(target, path)) : [];
    if (!found.length) throw new BadInput(`${typedPath} ${noMatchReason}. Nothing was changed.`);
    return found;
  });
}

/** `strut-workflow include`. If an agent runs it, `workflow-gate` has already asked the person to confirm. */
export async function includeInRun(project: Project, typed: string[]): Promise<string[]> {
  const excluded = await project.requireCheckout().excludedFiles();
  const paths = matchTypedPaths(project, typed, [...excluded], 'is not excluded from a run here');
  await removeExclusions(project, paths);
  await project.audit({ kind: 'exclusion', summary: `included ${sample(paths)} in the run`, detail: { paths } });
  return paths;
}

/** `strut-workflow exclude`, for what the person has changed since the run began. */
export async function excludeFromRun(project: Project, typed: string[]): Promise<string[]> {
  const { worktree } = project.requireCheckout();
  const { caller, store } = project;
  if (!(await runSlotForExclusions(store.runs, worktree))) throw new Refused('No workflow run has this branch.');
  const paths = matchTypedPaths(project, typed, await uncommittedPaths(worktree), 'holds no uncommitted change');
  // An agent may not exclude the run's own work: it could otherwise get rid of a frozen test that way.
  const snapshot = isAgent(caller.env) ? await loadStepSnapshot(project) : undefined;
  const changedByRun = snapshot ? await snapshot.filterChangedByRun(paths) : [];
  if (changedByRun.length) {
    const next = `ask the person to ${run('strut-workflow', 'exclude', ...changedByRun.slice(0, MAX_NAMED))} in their own terminal`;
    throw new Refused(
      `The run itself has work in ${sample(changedByRun)}. Nothing was changed. Next: leave it in, or ${next}`,
    );
  }
  await updateExclusions(project, ({ excluded = [] }) => ({ excluded: [...new Set([...excluded, ...paths])] }));
  await project.audit({ kind: 'exclusion', summary: `excluded ${sample(paths)} from the run`, detail: { paths } });
  return paths;
}
