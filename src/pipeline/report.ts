// A run's record as Markdown: the body of its pull request.
import { sample } from '../base/text.ts';
import type { Evidence } from '../checks/evidence.ts';
import { matrixRows } from '../specs/render.ts';
import type { Trace } from '../specs/trace.ts';
import type { Visit } from '../workflow/machine/machine.ts';
import { list, literal, section, table } from './markdown.ts';
import type { RunRecord } from './run-record.ts';

const when = (time: number) => `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
const short = (hash = '') => hash.slice(0, 12);
const stepOf = ({ step, task }: Visit) => (task ? `${step} (${task})` : step);
const commandsOf = (evidence?: Evidence) =>
  evidence?.runs.map(({ command, exitCode }) => `${command} (exit ${exitCode})`).join('; ') ?? '';

const matrixSection = (trace: Trace): Promise<string> =>
  section(
    '## Traceability',
    literal(`From ${trace.spec}, for code ${short(trace.codeHash)}.`),
    table(matrixRows(trace, ({ id, text }) => `${id}: ${text}`)),
    section('Gaps:', list(trace.gaps.map(({ problem }) => problem))),
  );

const summarySection = ({ summary, intent, modifiers }: RunRecord) =>
  section(
    '## Summary',
    literal(summary),
    list(intent?.in_scope),
    section('Out of scope:', list(intent?.out_of_scope)),
    modifiers.length ? literal(`This ran under ${modifiers.join(' and ')}.`) : '',
  );

const readinessSection = ({ readiness }: RunRecord) =>
  readiness &&
  section(
    '## Spec review',
    literal(`${readiness.verdict}, ${readiness.risk} risk. ${readiness.summary}`),
    table([['Quality', 'Out of 5'], ...Object.entries(readiness.scorecard).map(([name, score]) => [name, `${score}`])]),
    section('Caveats:', list(readiness.caveats)),
  );

const runsSection = ({ testRuns, checks }: RunRecord) =>
  section(
    '## Runs',
    table([
      ['Step', 'Tests', 'Command', 'Code', 'When'],
      ...testRuns.map(({ visit, evidence }) => [
        stepOf(visit),
        evidence.outcome === 'passed' ? 'green' : evidence.redness === 'red' ? 'red' : 'green, but for old failures',
        commandsOf(evidence),
        short(evidence.codeHash),
        when(evidence.time),
      ]),
    ]),
    table([
      ['Check', 'On the final code', 'Command'],
      ...checks.map(({ verb, state, evidence }) => [verb, state.replaceAll('-', ' '), commandsOf(evidence)]),
    ]),
    section('These tests fail on the base too:', list(checks.flatMap(({ evidence }) => evidence?.oldFailures ?? []))),
  );

const reviewsSection = ({ verdicts, reviews }: RunRecord) =>
  section(
    '## Reviews',
    table([
      ['Step', 'Verdict', 'Code', 'When'],
      ...verdicts.map((visit) => [stepOf(visit), visit.verdict ?? '', short(visit.codeHash), when(visit.endedAt)]),
    ]),
    section(
      "The agents' last words at each step:",
      list(
        reviews.flatMap(({ step, agent = 'reviewer', content: { verdict, summary, findings } }) => [
          `${agent} at ${step}, ${verdict}: ${summary}`,
          ...findings.map(
            ({ severity, path, line, problem }) => `${severity}, ${path}${line ? `:${line}` : ''}: ${problem}`,
          ),
        ]),
      ),
    ),
  );

const approvalsSection = async ({ approvals }: RunRecord) =>
  section(
    '## Approvals',
    (await table([
      ['Step', 'A person approved', 'Note', 'When'],
      ...approvals.map(({ step, files, remark = '', at }) => [step, sample(Object.keys(files), 5), remark, when(at)]),
    ])) || 'None.',
  );

const dataFlowSection = ({ dataFlow }: RunRecord) =>
  section(
    '## Data flow',
    literal(dataFlow?.summary ?? ''),
    table([
      ['Data', 'From', 'To', 'Protection'],
      ...(dataFlow?.flows ?? []).map(({ data, from, to, protection }) => [data, from, to, protection]),
    ]),
    section('Risks:', list(dataFlow?.risks)),
  );

/** Waivers and approvals come early, so that they are not what a limit on length cuts off. */
export async function renderReport(record: RunRecord): Promise<string> {
  const sections = await Promise.all([
    summarySection(record),
    section('## Waivers', (await list(record.waivers)) || 'None.'),
    approvalsSection(record),
    readinessSection(record),
    runsSection(record),
    dataFlowSection(record),
    record.trace && matrixSection(record.trace),
    reviewsSection(record),
  ]);
  return sections.filter(Boolean).join('\n\n');
}
