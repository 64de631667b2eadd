// What a session is told of its project as it starts.

import { join } from 'node:path';
import { type DryRun, defineGate } from '../../src/engine/gate.ts';
import { runChangeProbes } from '../../src/engine/probe-changes.ts';
import type { Project } from '../../src/project/project.ts';
import { WORKING_STATE_FILE } from '../../src/project/repo/docs-change.ts';
import { errorMessage } from '../../src/shared/errors.ts';
import { statOf } from '../../src/shared/files.ts';
import { formatProblem } from '../../src/shared/problem.ts';
import { branchLines, workflowLines } from './session-lines.ts';
import { readSnapshot } from './snapshot.ts';
import { fitLines, formatTruncatedList, maskAndTruncate, maskAndTruncateAll } from './truncate.ts';

/** For all that SessionStart says. The client's own words around it bring that to 4,000. */
const MAX_CHARACTERS = 3800;

type Part = (project: Project, dryRun: DryRun) => Promise<string[]>;

const under = (heading: string, items: string[]): string[] =>
  items.length ? [heading, ...items.map((item) => `- ${item}`)] : [];

const refusals: Part = async (project, dryRun) => {
  if (!project.checkout && !project.store.runs.hasActive(project.root)) return [];
  const refused = (await runChangeProbes(project, dryRun)).filter((probe) => probe.refused);
  if (!refused.length) return ['Refused now: no change to source, tests or docs.'];
  const reasons = refused
    .flatMap(({ findings }) => findings.filter(({ mode }) => mode === 'block'))
    .filter(({ gate }, at, all) => all.findIndex((other) => other.gate === gate) === at)
    .map((finding) => `[${finding.gate}] ${formatProblem(finding)}`);
  const kinds = refused.map(({ kind }) => kind).join(', ');
  const heading = `Refused now: changing ${kinds} files (\`strut status\`).`;
  return under(heading, await maskAndTruncateAll(reasons.slice(0, 4), 280));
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
  const { file, steps = [] } = (await import('./next-steps.ts')).readNextSteps(root) ?? {};
  return under(`Next steps, as ${file} has them:`, await maskAndTruncateAll(steps.slice(0, 5), 140));
};

/** Key facts first. */
const PARTS: Part[] = [branchLines, workflowLines, refusals, uncommitted, workingState, commits, plans];

export default defineGate({
  id: 'orientation',
  description: 'A session starts knowing the branch, the step, what would be refused and what comes next.',
  on: ['SessionStart'],
  async after({ event, project, dryRun, verdict, tell }) {
    const room = MAX_CHARACTERS - [...verdict.notes, readSnapshot(project, event.session)].join('\n').length;
    // A part that cannot be read says why, and the others are still told.
    const failed = async (error: unknown) => [`Not known: ${await maskAndTruncate(errorMessage(error), 200)}`];
    const parts = await Promise.all(PARTS.map((part) => part(project, dryRun).catch(failed)));
    tell(fitLines([...new Set(parts.flat())], room));
  },
});
