// A run's record as Markdown: the body of its pull request.
import { sample } from '../../shared/text.ts';
import type { CheckRunRecord } from '../checks/check-run-store.ts';
import type { CompletedStep } from '../machine/state.ts';
import { traceMatrixRows } from '../specs/render.ts';
import type { SpecTrace } from '../specs/trace.ts';
import { escapeMarkdown, markdownList, markdownSection, markdownTable } from './markdown.ts';
import type { WorkflowRunSummary } from './run-summary.ts';

const when = (time: number) => `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
const short = (hash = '') => hash.slice(0, 12);
const stepOf = ({ step, task }: CompletedStep) => (task ? `${step} (${task})` : step);
const commandsOf = (evidence?: CheckRunRecord) =>
  evidence?.runs.map(({ command, exitCode }) => `${command} (exit ${exitCode})`).join('; ') ?? '';

const matrixSection = (trace: SpecTrace): Promise<string> =>
  markdownSection(
    '## Traceability',
    escapeMarkdown(`From ${trace.spec}, for code ${short(trace.codeHash)}.`),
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
        short(evidence.codeHash),
        when(evidence.time),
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

const reviewsSection = ({ verdicts, reviews }: WorkflowRunSummary) =>
  markdownSection(
    '## Reviews',
    markdownTable([
      ['Step', 'Verdict', 'Code', 'When'],
      ...verdicts.map((visit) => [stepOf(visit), visit.verdict ?? '', short(visit.codeHash), when(visit.endedAt)]),
    ]),
    markdownSection(
      "The agents' last words at each step:",
      markdownList(
        reviews.flatMap(({ step, agent = 'reviewer', content: { verdict, summary, findings } }) => [
          `${agent} at ${step}, ${verdict}: ${summary}`,
          ...findings.map(
            ({ severity, path, line, problem }) => `${severity}, ${path}${line ? `:${line}` : ''}: ${problem}`,
          ),
        ]),
      ),
    ),
  );

const approvalsSection = async ({ approvals }: WorkflowRunSummary) =>
  markdownSection(
    '## Approvals',
    (await markdownTable([
      ['Step', 'A person approved', 'Note', 'When'],
      ...approvals.map(({ step, files, remark = '', at }) => [step, sample(Object.keys(files), 5), remark, when(at)]),
    ])) || 'None.',
  );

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

/** Waivers and approvals come early, so that they are not what a limit on length cuts off. */
export async function renderRunSummary(record: WorkflowRunSummary): Promise<string> {
  const sections = await Promise.all([
    summarySection(record),
    markdownSection('## Waivers', (await markdownList(record.waivers)) || 'None.'),
    approvalsSection(record),
    readinessSection(record),
    runsSection(record),
    dataFlowSection(record),
    record.trace && matrixSection(record.trace),
    reviewsSection(record),
  ]);
  return sections.filter(Boolean).join('\n\n');
}
