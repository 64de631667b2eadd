import writeAtomically from 'write-file-atomic';
import type { Project } from '../../project/project.ts';
import { errorMessage } from '../../shared/errors.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import { formatDuration } from '../../shared/text.ts';
import { escapeMarkdown, markdownList, markdownSection, markdownTable } from '../../workflow/actions/markdown.ts';
import { renderRunSummary } from '../../workflow/actions/render-summary.ts';
import { buildRunSummary } from '../../workflow/actions/run-summary.ts';
import type { WorkflowRun } from '../../workflow/workflow-run.ts';
import type { LoopJournal } from './journal.ts';
import { formatReviewFinding } from './lessons.ts';
import type { LoopSummary } from './loop.ts';

/** The pull request's, which has to stay a link. */
const ADDRESS = /^https:\/\/[\w./:-]+$/;
const MAX_WHY = 8000;

function stageRows(journal: LoopJournal): string[][] {
  const stages = new Map<string, { calls: number; usd: number; ms: number; models: Set<string> }>();
  for (const { stage, usd, ms, models } of journal.events('agent')) {
    const total = getOrCompute(stages, stage, () => ({ calls: 0, usd: 0, ms: 0, models: new Set<string>() }));
    Object.assign(total, { calls: total.calls + 1, usd: total.usd + usd, ms: total.ms + ms });
    for (const model of models) total.models.add(model);
  }
  return [...stages].map(([stage, { calls, usd, ms, models }]) => [
    stage,
    [...models].join(', '),
    `${calls}`,
    usd.toFixed(4),
    formatDuration(ms),
  ]);
}

/** What the pull request carries too: approvals, runs, the matrix and the last reviews. */
async function evidenceOf(project: Project): Promise<string> {
  const { runs } = project.store;
  const run = runs.read<WorkflowRun>(project.root) ?? runs.read<WorkflowRun>(project.root, 'finished');
  return run ? renderRunSummary(await buildRunSummary(project, run)) : '';
}

export async function writeLoopReport(
  home: Project,
  journal: LoopJournal,
  { state, why, usd, resume }: LoopSummary,
): Promise<void> {
  const { id, source, branch, worktree, base, policyHash, versions } = journal.metadata;
  const now = await home.workspace.reopen(home);
  const evidence = await home.workspace
    .reopen({ root: worktree })
    .then((project) => (project.root === worktree ? evidenceOf(project) : ''))
    .catch((error) => escapeMarkdown(`The evidence could not be read: ${errorMessage(error)}`));
  const findings = journal
    .events('findings')
    .flatMap(({ agent, verdict, findings }) =>
      findings.map((finding) => `${agent}, ${verdict}: ${formatReviewFinding(finding)}`),
    );
  const report = await markdownSection(
    `# Loop ${id}`,
    `${state[0]?.toUpperCase()}${state.slice(1)}. ${ADDRESS.test(why) ? `<${why}>` : await escapeMarkdown(why, MAX_WHY)}`,
    resume ? `To go on: \`${resume}\`` : '',
    markdownTable([
      ['Fact', 'Value'],
      ['Source', source],
      ['Branch', branch],
      ['Base commit', base],
      ['Head commit', (await now.checkout?.resolve(branch)) ?? 'none'],
      ['Policy hash', policyHash],
      ['Cost (USD)', usd.toFixed(4)],
      ...Object.entries(versions),
    ]),
    markdownSection(
      '## Cost per stage',
      markdownTable([['Stage', 'Models', 'Calls', 'USD', 'Time'], ...stageRows(journal)]),
    ),
    markdownSection('## Findings of every round', markdownList(findings)),
    evidence,
  );
  await writeAtomically(journal.reportPath, `${report}\n`);
}
