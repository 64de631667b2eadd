// What a session is told of its project as it starts.
import { join } from 'node:path';
import type { Project } from '../../src/project/project.ts';
import { WORKING_STATE_FILE } from '../../src/project/repo/docs-change.ts';
import { errorMessage } from '../../src/shared/errors.ts';
import { statOf } from '../../src/shared/files.ts';
import { formatProblem, type Problem } from '../../src/shared/problem.ts';
import { loadActiveRun } from '../../src/workflow/active-run.ts';
import { readNextSteps } from './next-steps.ts';
import { fitLines, formatTruncatedList, maskAndTruncate, maskAndTruncateAll } from './truncate.ts';

/** What the gates would say now to a change of each kind. */
export type ProbeChanges = () => Promise<
  { kind: string; refused: boolean; findings: (Problem & { gate: string; mode: string })[] }[]
>;

type Part = (project: Project, trials: ProbeChanges) => Promise<string[]>;

const under = (heading: string, items: string[]): string[] =>
  items.length ? [heading, ...items.map((item) => `- ${item}`)] : [];

export const branchLines = async ({ checkout }: Project): Promise<string[]> => {
  if (!checkout) return [];
  const { name, isProtected } = await checkout.branch();
  return [
    `Branch: ${name ? await maskAndTruncate(name, 150) : 'none, HEAD is detached'}${isProtected ? ' (protected)' : ''}`,
  ];
};

export const workflowLines = async (project: Project): Promise<string[]> => {
  const run = await loadActiveRun(project);
  if (!run) return [];
  return [
    `Workflow: ${await maskAndTruncate(run.name, 60)}, at step ${await maskAndTruncate(run.step.id, 60)} (\`strut-workflow status\`)`,
  ];
};

const refusals: Part = async (project, trials) => {
  if (!project.checkout && !project.store.runs.hasActive(project.root)) return [];
  const refused = (await trials()).filter((trial) => trial.refused);
  if (!refused.length) return ['Refused now: no change to source, tests or docs.'];
  const reasons = refused
    .flatMap(({ findings }) => findings.filter(({ mode }) => mode === 'block'))
    .filter(({ gate }, at, all) => all.findIndex((other) => other.gate === gate) === at)
    .map((finding) => `[${finding.gate}] ${formatProblem(finding)}`);
  const kinds = refused.map(({ kind }) => kind).join(', ');
  return under(
    `Refused now: changing ${kinds} files (\`strut status\`).`,
    await maskAndTruncateAll(reasons.slice(0, 4), 280),
  );
};

const uncommitted: Part = async ({ checkout }) => {
  if (!checkout) return [];
  const entries = await checkout.worktree.status();
  const tracked = entries.filter(({ untracked }) => !untracked);
  const paths = [...tracked, ...entries.filter(({ untracked }) => untracked)].map(
    ({ path, added, deleted }) => `${path}${deleted ? ' (deleted)' : added ? ' (new)' : ''}`,
  );
  const unfinished = checkout.worktree.isMidOperation() ? ['A merge, rebase or the like is unfinished.'] : [];
  return [...unfinished, `Uncommitted changes: ${(await formatTruncatedList(paths, 400)) || 'none'}`];
};

const workingState: Part = async ({ root }) =>
  statOf(join(root, WORKING_STATE_FILE))?.isFile()
    ? [`Read ${WORKING_STATE_FILE} for notes from earlier sessions.`]
    : [];

const commits: Part = async ({ checkout }) => {
  const commit = (await checkout?.head())?.commit;
  if (!checkout || !commit) return [];
  const args = ['log', '-5', '-z', '--no-show-signature', '--encoding=UTF-8', '--format=%h %s', commit, '--'];
  return under('Last commits:', await maskAndTruncateAll(await checkout.worktree.git.fields(args), 100));
};

const plans: Part = async ({ root }) => {
  const { file, steps = [] } = readNextSteps(root) ?? {};
  return under(`Next steps, as ${file} has them:`, await maskAndTruncateAll(steps.slice(0, 5), 140));
};

/** Key facts first. */
const PARTS: Part[] = [branchLines, workflowLines, refusals, uncommitted, workingState, commits, plans];

/** A part that cannot be read says why, and the others are still told. */
export async function buildOrientation(project: Project, trials: ProbeChanges, room: number): Promise<string> {
  const failed = async (error: unknown) => [`Not known: ${await maskAndTruncate(errorMessage(error), 200)}`];
  const parts = await Promise.all(PARTS.map((part) => part(project, trials).catch(failed)));
  return fitLines([...new Set(parts.flat())], room);
}
