// Renders a run's summary as Markdown, for the pull request's body and the loop's report.

import { sample } from '../../shared/text.ts';
import type { CheckRunRecord } from '../checks/check-run-store.ts';
import type { CompletedStep } from '../machine/state.ts';
import { traceMatrixRows } from '../specs/render.ts';
import type { SpecTrace } from '../specs/trace.ts';
import { escapeMarkdown, markdownList, markdownSection, markdownTable } from './markdown.ts';
import { formatReviewFinding } from './published-text.ts';
import { renderProof } from './render-proof.ts';
import type { WorkflowRunSummary } from './run-summary.ts';

const MAX_PROOF_ITEMS = 15;

const formatTime = (time: number) => `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
const shortHash = (hash = '') => hash.slice(0, 12);
const stepOf = ({ step, task }: CompletedStep) => (task ? `${step} (${task})` : step);
const commandsOf = (evidence?: CheckRunRecord) =>
  evidence?.runs.map(({ command, exitCode }) => `${command} (exit ${exitCode})`).join('; ') ?? '';

const matrixSection = (trace: SpecTrace): Promise<string> =>
  markdownSection(
    '## Traceability',
    escapeMarkdown(`From ${trace.spec}, for code ${shortHash(trace.codeHash)}.`),
    markdownTable(traceMatrixRows(trace, ({ id, text }) => `${id}: ${text}`)),
    markdownSection('Gaps:', markdownList(trace.gaps.map(({ problem }) => problem))),
  );

const summarySection = ({ summary, intent, modifiers }: WorkflowRunSummary) =>
  markdownSection(
    '## Summary',
    escapeMarkdown(summary),
    markdownList(intent?.in_scope),
    markdownSection('Out of scope:', markdownList(intent?.out_of_scope)),
    modifiers.length ? escapeMarkdown(`This ran under ${modifiers.join(' and ')}.`) : '',
  );

const readinessSection = ({ readiness }: WorkflowRunSummary) =>
  readiness &&
  markdownSection(
    '## Spec review',
    escapeMarkdown(`${readiness.verdict}, ${readiness.risk} risk. ${readiness.summary}`),
    markdownTable([
      ['Quality', 'Out of 5'],
      ...Object.entries(readiness.scorecard).map(([name, score]) => [name, `${score}`]),
    ]),
    markdownSection('Caveats:', markdownList(readiness.caveats)),
  );

const runsSection = ({ testRuns, checks }: WorkflowRunSummary) =>
  markdownSection(
    '## Runs',
    markdownTable([
      ['Step', 'Tests', 'Command', 'Code', 'When'],
      ...testRuns.map(({ visit, evidence }) => [
        stepOf(visit),
        evidence.outcome === 'passed' ? 'green' : evidence.redness === 'red' ? 'red' : 'green, but for old failures',
        commandsOf(evidence),
        shortHash(evidence.codeHash),
        formatTime(evidence.time),
      ]),
    ]),
    markdownTable([
      ['Check', 'On the final code', 'Command'],
      ...checks.map(({ verb, state, evidence }) => [verb, state.replaceAll('-', ' '), commandsOf(evidence)]),
    ]),
    markdownSection(
      'These tests fail on the base too:',
      markdownList(checks.flatMap(({ evidence }) => evidence?.oldFailures ?? [])),
    ),
  );

function reviewsSection({ verdicts, reviews }: WorkflowRunSummary) {
  const rows = verdicts.map((it) => [stepOf(it), it.verdict ?? '', shortHash(it.codeHash), formatTime(it.endedAt)]);
  const reports = reviews.flatMap(({ step, agent = 'reviewer', content: { verdict, summary, findings } }) => [
    `${agent} at ${step}, ${verdict}: ${summary}`,
    ...findings.map((finding) => formatReviewFinding({ ...finding, cwe: undefined })),
  ]);
  return markdownSection(
    '## Reviews',
    markdownTable([['Step', 'Verdict', 'Code', 'When'], ...rows]),
    markdownSection("Each reviewer's latest report:", markdownList(reports)),
  );
}

async function approvalsSection({ approvals }: WorkflowRunSummary) {
  const rows = approvals.map((it) => [it.step, sample(Object.keys(it.files), 5), it.remark ?? '', formatTime(it.at)]);
  const table = await markdownTable([['Step', 'A person approved', 'Note', 'When'], ...rows]);
  return markdownSection('## Approvals', table || 'None.');
}

const dataFlowSection = ({ dataFlow }: WorkflowRunSummary) =>
  markdownSection(
    '## Data flow',
    escapeMarkdown(dataFlow?.summary ?? ''),
    markdownTable([
      ['Data', 'From', 'To', 'Protection'],
      ...(dataFlow?.flows ?? []).map(({ data, from, to, protection }) => [data, from, to, protection]),
    ]),
    markdownSection('Risks:', markdownList(dataFlow?.risks)),
  );

/** Waivers and approvals come early, so that truncating a long body does not remove them. */
export async function renderRunSummary(summary: WorkflowRunSummary): Promise<string> {
  const sections = await Promise.all([
    summarySection(summary),
    markdownSection('## Waivers', (await markdownList(summary.waivers)) || 'None.'),
    approvalsSection(summary),
    readinessSection(summary),
    summary.proof && renderProof(summary.proof, MAX_PROOF_ITEMS),
    runsSection(summary),
    dataFlowSection(summary),
    summary.trace && matrixSection(summary.trace),
    reviewsSection(summary),
  ]);
  return sections.filter(Boolean).join('\n\n');
}
