// Which uncommitted files are the person's, and so no part of a run.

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
import type { WorkflowRun } from './workflow-run.ts';

const MAX_NAMED = 10;

const isUnder = (folder: string, path: string): boolean => isWithin(`/${folder}`, `/${path}`);

/** All that is uncommitted as a run starts, less the text of the spec that the run is to work from. */
export async function exclusionsAtStart(project: Project, started: WorkflowRun): Promise<string[]> {
  const { checkout } = project;
  if (!checkout) return [];
  const paths = (await uncommittedPaths(checkout.worktree)).filter((path) => !isUnder(PIPELINE_DIR, path));
  const spec = paths.length ? await specFinder(checkout).findOrDefault() : undefined;
  if (!spec || !(await isSpecOfRun(project, started, spec.path))) return paths;
  return paths.filter((path) => !(isUnder(spec.path, path) && /\.md$/i.test(path)));
}

/** What to say as a run starts. */
export const describeExclusions = (paths: string[]): string =>
  `Left alone, as the person's uncommitted work: ${sample(paths, MAX_NAMED)}. ` +
  `${paths.length > 1 ? 'They are' : 'It is'} in no check, review or commit of this run. ` +
  'If the change needs such a file, `strut-workflow include FILE` asks the person for it.';

/** Changes the list of the run that applies here, under way or finished. Does nothing where there is none. */
async function amend(project: Project, change: (stored: WorkflowRun) => Partial<WorkflowRun>): Promise<void> {
  const { root, checkout, store } = project;
  const { runs } = store;
  const slot = checkout && (await runSlotForExclusions(runs, checkout.worktree));
  if (!slot) return;
  await runs.withLock(root, async () => {
    const stored = runs.read<WorkflowRun>(root, slot);
    if (stored) await runs.write(root, { ...stored, ...change(stored) }, slot);
  });
}

/** Makes excluded files the run's own. */
export const removeExclusions = (project: Project, paths: string[]): Promise<void> =>
  amend(project, ({ excluded = [], included = [] }) => {
    const released = new Set(paths);
    return { excluded: excluded.filter((path) => !released.has(path)), included: [...included, ...paths] };
  });

/** Those of `files` that the typed paths name, or hold. */
function named({ root, caller }: Project, typed: string[], files: Iterable<string>, otherwise: string): string[] {
  const all = [...files];
  return typed.flatMap((word) => {
    const place = relativePosixPath(root, realLocationNoFollow(absoluteFrom(caller.cwd, word)));
    const found = word && !place.startsWith('../') ? all.filter((path) => isUnder(place, path)) : [];
    if (!found.length) throw new BadInput(`${word} ${otherwise}. Nothing was changed.`);
    return found;
  });
}

/** `strut-workflow include`. In an agent's shell, `workflow-gate` has asked the person by now. */
export async function includeInRun(project: Project, typed: string[]): Promise<string[]> {
  const paths = named(
    project,
    typed,
    await project.requireCheckout().excludedFiles(),
    'is not excluded from a run here',
  );
  await removeExclusions(project, paths);
  await project.audit({ kind: 'exclusion', summary: `included ${sample(paths)} in the run`, detail: { paths } });
  return paths;
}

/** `strut-workflow exclude`, for what the person has changed since the run began. */
export async function excludeFromRun(project: Project, typed: string[]): Promise<string[]> {
  const { worktree } = project.requireCheckout();
  const { caller, store } = project;
  if (!(await runSlotForExclusions(store.runs, worktree))) throw new Refused('No workflow run has this branch.');
  const paths = named(project, typed, await uncommittedPaths(worktree), 'holds no uncommitted change');
  // Otherwise excluding a frozen test would be a way round it.
  const start = isAgent(caller.env) ? await loadStepSnapshot(project) : undefined;
  const ours = start ? await start.filterChangedByRun(paths) : [];
  if (ours.length) {
    const next = `ask the person to ${run('strut-workflow', 'exclude', ...ours.slice(0, MAX_NAMED))} in their own terminal`;
    throw new Refused(`The run itself has work in ${sample(ours)}. Nothing was changed. Next: leave it in, or ${next}`);
  }
  await amend(project, ({ excluded = [] }) => ({ excluded: [...new Set([...excluded, ...paths])] }));
  await project.audit({ kind: 'exclusion', summary: `excluded ${sample(paths)} from the run`, detail: { paths } });
  return paths;
}
