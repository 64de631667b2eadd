// What a session is told of its project as it starts.

import { join } from 'node:path';
import { type DryRun, defineGate } from '../../src/engine/gate.ts';
import { generalNeed, type ProbeFinding, runChangeProbes } from '../../src/engine/probe-changes.ts';
import type { Project } from '../../src/project/project.ts';
import { WORKING_STATE_FILE } from '../../src/project/repo/docs-change.ts';
import { orderExemption } from '../../src/project/repo/order-exemption.ts';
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

const NEEDS_NO_TEST = 'Comments, formatting, types, labels and version numbers need no spec or test.';

/** On a protected branch the spec gate was asked about a made-up branch, which an old spec may happen to match. */
function needsOf(project: Project, findings: ProbeFinding[]): string[] {
  const gates = findings.flatMap(({ gate, needs }) => (needs ? gate : []));
  const wantsSpec = (project.policy.gates['spec-gate']?.mode ?? 'block') === 'block';
  if (gates.includes('branch') && wantsSpec && !gates.includes('spec-gate')) gates.splice(1, 0, 'spec-gate');
  return [...new Set(gates)].flatMap((gate) => generalNeed(gate, project)?.needs ?? []);
}

const rules: Part = async (project, dryRun) => {
  if (!project.checkout && !project.store.runs.hasActive(project.root)) return [];
  const refused = (await runChangeProbes(project, dryRun)).filter((probe) => probe.refused);
  if (!refused.length) {
    const exemption = await orderExemption(project.checkout);
    return [
      exemption ? `No work branch, spec or test is needed ${exemption}.` : 'Source, tests and docs may change now.',
    ];
  }
  const blocking = refused.flatMap(({ findings }) => findings.filter(({ mode }) => mode === 'block'));
  const needs = needsOf(project, blocking);
  const free = refused.some(({ kind }) => kind === 'docs') ? '' : ' Docs need nothing.';
  const reasons = blocking
    .filter(({ gate, needs }, at) => !needs && blocking.findIndex((other) => other.gate === gate) === at)
    .map((finding) => `[${finding.gate}] ${formatProblem(finding)}`);
  const kinds = refused.filter(({ findings }) => findings.some(({ needs }) => !needs)).map(({ kind }) => kind);
  const heading = `Refused now: changing ${kinds.join(', ')} files (\`strut status\`).`;
  return [
    ...(needs.length ? [`A change of behaviour first needs ${needs.join(', then ')}. ${NEEDS_NO_TEST}${free}`] : []),
    ...under(heading, await maskAndTruncateAll(reasons.slice(0, 4), 280)),
  ];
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
const PARTS: Part[] = [branchLines, workflowLines, rules, uncommitted, workingState, commits, plans];

export default defineGate({
  id: 'orientation',
  description: 'A session starts knowing the branch, the step, what a change needs and what comes next.',
  on: ['SessionStart'],
  async after({ event, project, dryRun, verdict, tell }) {
    const room = MAX_CHARACTERS - [...verdict.notes, readSnapshot(project, event.session)].join('\n').length;
    // A part that cannot be read says why, and the others are still told.
    const failed = async (error: unknown) => [`Not known: ${await maskAndTruncate(errorMessage(error), 200)}`];
    const parts = await Promise.all(PARTS.map((part) => part(project, dryRun).catch(failed)));
    tell(fitLines([...new Set(parts.flat())], room));
  },
});
