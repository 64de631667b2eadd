// What a session is told of its project as it starts.
import { join } from 'node:path';
import { messageOf } from '../base/errors.ts';
import { statOf } from '../base/files.ts';
import { describe, type Problem } from '../base/problem.ts';
import type { Project } from '../project/project.ts';
import { WORKING_STATE } from '../repo/docs-change.ts';
import { activeRun } from '../workflow/active-run.ts';
import { brief, briefAll, fit, listed } from './lines.ts';
import { nextSteps } from './next-steps.ts';

/** What the gates would say now to a change of each kind. */
export type Trials = () => Promise<
  { kind: string; refused: boolean; findings: (Problem & { gate: string; mode: string })[] }[]
>;

type Part = (project: Project, trials: Trials) => Promise<string[]>;

const under = (heading: string, items: string[]): string[] =>
  items.length ? [heading, ...items.map((item) => `- ${item}`)] : [];

export const branchLines = async ({ checkout }: Project): Promise<string[]> => {
  if (!checkout) return [];
  const { name, isProtected } = await checkout.branch();
  return [`Branch: ${name ? await brief(name, 150) : 'none, HEAD is detached'}${isProtected ? ' (protected)' : ''}`];
};

export const workflowLines = async (project: Project): Promise<string[]> => {
  const run = await activeRun(project);
  if (!run) return [];
  return [
    `Workflow: ${await brief(run.name, 60)}, at step ${await brief(run.step.id, 60)} (\`strut-workflow status\`)`,
  ];
};

const refusals: Part = async (project, trials) => {
  if (!project.checkout && !project.workspace.store.runs.has(project.root)) return [];
  const refused = (await trials()).filter((trial) => trial.refused);
  if (!refused.length) return ['Refused now: no change to source, tests or docs.'];
  const reasons = refused
    .flatMap(({ findings }) => findings.filter(({ mode }) => mode === 'block'))
    .filter(({ gate }, at, all) => all.findIndex((other) => other.gate === gate) === at)
    .map((finding) => `[${finding.gate}] ${describe(finding)}`);
  const kinds = refused.map(({ kind }) => kind).join(', ');
  return under(`Refused now: changing ${kinds} files (\`strut status\`).`, await briefAll(reasons.slice(0, 4), 280));
};

const uncommitted: Part = async ({ checkout }) => {
  if (!checkout) return [];
  const entries = await checkout.worktree.status();
  const tracked = entries.filter(({ untracked }) => !untracked);
  const paths = [...tracked, ...entries.filter(({ untracked }) => untracked)].map(
    ({ path, added, deleted }) => `${path}${deleted ? ' (deleted)' : added ? ' (new)' : ''}`,
  );
  const unfinished = checkout.worktree.isMidOperation() ? ['A merge, rebase or the like is unfinished.'] : [];
  return [...unfinished, `Uncommitted changes: ${(await listed(paths, 400)) || 'none'}`];
};

const workingState: Part = async ({ root }) =>
  statOf(join(root, WORKING_STATE))?.isFile() ? [`Read ${WORKING_STATE} for notes from earlier sessions.`] : [];

const commits: Part = async ({ checkout }) => {
  const commit = (await checkout?.head())?.commit;
  if (!checkout || !commit) return [];
  const args = ['log', '-5', '-z', '--no-show-signature', '--encoding=UTF-8', '--format=%h %s', commit, '--'];
  return under('Last commits:', await briefAll(await checkout.worktree.git.fields(args), 100));
};

const plans: Part = async ({ root }) => {
  const { file, steps = [] } = nextSteps(root) ?? {};
  return under(`Next steps, as ${file} has them:`, await briefAll(steps.slice(0, 5), 140));
};

/** Key facts first. */
const PARTS: Part[] = [branchLines, workflowLines, refusals, uncommitted, workingState, commits, plans];

/** A part that cannot be read says why, and the others are still told. */
export async function orientation(project: Project, trials: Trials, room: number): Promise<string> {
  const failed = async (error: unknown) => [`Not known: ${await brief(messageOf(error), 200)}`];
  const parts = await Promise.all(PARTS.map((part) => part(project, trials).catch(failed)));
  return fit([...new Set(parts.flat())], room);
}
