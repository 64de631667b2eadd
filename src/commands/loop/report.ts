import writeAtomically from 'write-file-atomic';
import type { Project } from '../../project/project.ts';
import { errorMessage } from '../../shared/errors.ts';
import { formatDuration } from '../../shared/text.ts';
import { escapeMarkdown, markdownList, markdownSection, markdownTable } from '../../workflow/actions/markdown.ts';
import { formatReviewFinding } from '../../workflow/actions/published-text.ts';
import { renderRunSummary } from '../../workflow/actions/render-summary.ts';
import { buildRunSummary } from '../../workflow/actions/run-summary.ts';
import { readLatestRun } from '../../workflow/workflow-run.ts';
import type { LoopJournal } from './journal.ts';
import type { LoopSummary } from './summary.ts';

/** A finished loop's reason is its pull request's URL, which must stay a link instead of being escaped. */
const PULL_REQUEST_URL = /^https:\/\/[\w./:-]+$/;
const MAX_WHY = 8000;

function costRows(journal: LoopJournal): string[][] {
  const events = journal.events('agent');
  return [...new Set(events.map(({ stage }) => stage))].map((stage) => {
    const calls = events.filter((event) => event.stage === stage);
    const total = (field: 'usd' | 'ms') => calls.reduce((sum, call) => sum + call[field], 0);
    const models = [...new Set(calls.flatMap((call) => call.models))].join(', ');
    return [stage, models, `${calls.length}`, total('usd').toFixed(4), formatDuration(total('ms'))];
  });
}

/** The same summary as in the pull request: approvals, check runs, the traceability matrix and the last reviews. */
async function renderEvidence(project: Project): Promise<string> {
  const run = readLatestRun(project);
  return run ? renderRunSummary(await buildRunSummary(project, run)) : '';
}

export async function writeLoopReport(home: Project, journal: LoopJournal, summary: LoopSummary): Promise<void> {
  const { state, why, usd, resume } = summary;
  const { id, source, branch, worktree, base, policyHash, versions } = journal.metadata;
  const latest = await home.workspace.reopen(home);
  const evidence = await home.workspace
    .reopen({ root: worktree })
    .then((project) => (project.root === worktree ? renderEvidence(project) : ''))
    .catch((error) => escapeMarkdown(`The evidence could not be read: ${errorMessage(error)}`));
  const findings = journal
    .events('findings')
    .flatMap(({ agent, verdict, findings }) =>
      findings.map((finding) => `${agent}, ${verdict}: ${formatReviewFinding(finding)}`),
    );
  const costs = markdownTable([['Stage', 'Models', 'Calls', 'USD', 'Time'], ...costRows(journal)]);
  const report = await markdownSection(
    `# Loop ${id}`,
    `${state[0]?.toUpperCase()}${state.slice(1)}. ${PULL_REQUEST_URL.test(why) ? `<${why}>` : await escapeMarkdown(why, MAX_WHY)}`,
    resume ? `To go on: \`${resume}\`` : '',
    markdownTable([
      ['Fact', 'Value'],
      ['Source', source],
      ['Branch', branch],
      ['Base commit', base],
      ['Head commit', (await latest.checkout?.resolve(branch)) ?? 'none'],
      ['Policy hash', policyHash],
      ['Cost (USD)', usd.toFixed(4)],
      ...Object.entries(versions),
    ]),
    markdownSection('## Cost per stage', costs),
    markdownSection('## Findings of every round', markdownList(findings)),
    evidence,
  );
  await writeAtomically(journal.reportPath, `${report}\n`);
}
