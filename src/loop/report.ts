import writeAtomically from 'write-file-atomic';
import { messageOf } from '../base/errors.ts';
import { remember } from '../base/lazy.ts';
import { duration } from '../base/text.ts';
import { list, literal, section, table } from '../pipeline/markdown.ts';
import { renderReport } from '../pipeline/report.ts';
import { recordOf } from '../pipeline/run-record.ts';
import type { Project } from '../project/project.ts';
import type { Run } from '../workflow/run.ts';
import type { Journal } from './journal.ts';
import { findingLine } from './lessons.ts';
import type { LoopSummary } from './loop.ts';

/** The pull request's, which has to stay a link. */
const ADDRESS = /^https:\/\/[\w./:-]+$/;
const MAX_WHY = 8000;

function stageRows(journal: Journal): string[][] {
  const stages = new Map<string, { calls: number; usd: number; ms: number; models: Set<string> }>();
  for (const { stage, usd, ms, models } of journal.events('agent')) {
    const total = remember(stages, stage, () => ({ calls: 0, usd: 0, ms: 0, models: new Set<string>() }));
    Object.assign(total, { calls: total.calls + 1, usd: total.usd + usd, ms: total.ms + ms });
    for (const model of models) total.models.add(model);
  }
  return [...stages].map(([stage, { calls, usd, ms, models }]) => [
    stage,
    [...models].join(', '),
    `${calls}`,
    usd.toFixed(4),
    duration(ms),
  ]);
}

/** What the pull request carries too: approvals, runs, the matrix and the last reviews. */
async function evidenceOf(project: Project): Promise<string> {
  const { runs } = project.workspace.store;
  const run = runs.read<Run>(project.root) ?? runs.read<Run>(project.root, 'finished');
  return run ? renderReport(await recordOf(project, run)) : '';
}

export async function writeReport(
  home: Project,
  journal: Journal,
  { state, why, usd, resume }: LoopSummary,
): Promise<void> {
  const { id, source, branch, worktree, base, policyHash, versions } = journal.record;
  const now = await home.workspace.reopen(home);
  const evidence = await home.workspace
    .reopen({ root: worktree })
    .then((project) => (project.root === worktree ? evidenceOf(project) : ''))
    .catch((error) => literal(`The evidence could not be read: ${messageOf(error)}`));
  const findings = journal
    .events('findings')
    .flatMap(({ agent, verdict, findings }) =>
      findings.map((finding) => `${agent}, ${verdict}: ${findingLine(finding)}`),
    );
  const report = await section(
    `# Loop ${id}`,
    `${state[0]?.toUpperCase()}${state.slice(1)}. ${ADDRESS.test(why) ? `<${why}>` : await literal(why, MAX_WHY)}`,
    resume ? `To go on: \`${resume}\`` : '',
    table([
      ['Fact', 'Value'],
      ['Source', source],
      ['Branch', branch],
      ['Base commit', base],
      ['Head commit', (await now.checkout?.resolve(branch)) ?? 'none'],
      ['Policy hash', policyHash],
      ['Cost (USD)', usd.toFixed(4)],
      ...Object.entries(versions),
    ]),
    section('## Cost per stage', table([['Stage', 'Models', 'Calls', 'USD', 'Time'], ...stageRows(journal)])),
    section('## Findings of every round', list(findings)),
    evidence,
  );
  await writeAtomically(journal.reportPath, `${report}\n`);
}
