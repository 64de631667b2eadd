// Renders a run's summary as Markdown, for the pull request's body and the loop's report.

import { plural, sample } from '../../shared/text.ts';
import type { CheckRunRecord } from '../checks/check-run-store.ts';
import type { CompletedStep } from '../machine/state.ts';
import { type ProofRow, proofProblems } from '../proof/proof.ts';
import { traceMatrixRows } from '../specs/render.ts';
import type { SpecTrace } from '../specs/trace.ts';
import type { ChangeType } from './commit-style/subject.ts';
import {
  escapeMarkdown,
  formatTime,
  markdownBlocks,
  markdownList,
  markdownSection,
  markdownTable,
} from './markdown.ts';
import type { ReportSection } from './pr-body.ts';
import { formatReviewFinding } from './published-text.ts';
import { historySection } from './render-history.ts';
import { renderProofDetails } from './render-proof.ts';
import type { WorkflowRunSummary } from './run-summary.ts';

const MAX_PROOF_ITEMS = 15;
const WITHOUT_BEHAVIOUR: Partial<Record<ChangeType, string>> = {
  docs: 'a change of documentation',
  test: 'a change of tests',
  refactor: 'a refactoring',
};

const shortHash = (hash = '') => hash.slice(0, 12);
const stepOf = ({ step, task }: CompletedStep) => (task ? `${step} (${task})` : step);
const commandsOf = (evidence?: CheckRunRecord) =>
  evidence?.runs.map(({ command, exitCode }) => `${command} (exit ${exitCode})`).join('; ') ?? '';

const oldFailuresOf = (checks: WorkflowRunSummary['checks']) =>
  checks.flatMap(({ evidence }) => evidence?.oldFailures ?? []);

const matrixSection = (trace: SpecTrace): Promise<string> =>
  markdownBlocks(
    escapeMarkdown(`From ${trace.spec}, for code ${shortHash(trace.codeHash)}.`),
    markdownTable(traceMatrixRows(trace, ({ id, text }) => `${id}: ${text}`)),
    markdownSection('Gaps:', markdownList(trace.gaps.map(({ problem }) => problem))),
  );

const summarySection = ({ summary, intent, modifiers }: WorkflowRunSummary) =>
  markdownBlocks(
    ...summary.map((paragraph) => escapeMarkdown(paragraph)),
    markdownList(intent?.in_scope),
    markdownSection('Out of scope:', markdownList(intent?.out_of_scope)),
    modifiers.length ? escapeMarkdown(`This ran under ${modifiers.join(' and ')}.`) : '',
  );

/** Says whether a test was seen to fail without the change, which is the first thing that a reviewer asks. */
function proofVerdict({ proof, type }: WorkflowRunSummary): string {
  const passed = (name: ProofRow['run']) =>
    proof?.rows.some(({ run, outcome }) => run === name && outcome === 'passed');
  if (proof && proofProblems(proof).length) return '**The proof does not hold for this code.**';
  if (passed('branch') && passed('base')) return 'A changed test fails without this change, and passes with it.';
  const kind = type && WITHOUT_BEHAVIOUR[type];
  if (kind) return `This is ${kind}, so there is no proof that a test fails without it.`;
  return '**There is no proof that a test fails without this change.**';
}

function checksLine({ checks }: WorkflowRunSummary): string {
  const applicable = checks.filter(({ state }) => state !== 'not-applicable');
  const results = applicable.map(({ verb, state }) => `${verb} ${state.replaceAll('-', ' ')}`);
  const { length } = oldFailuresOf(checks);
  const tolerated = length ? ` That leaves out ${plural(length, 'test')} that failed on the base too.` : '';
  return results.length ? `Checks of the final code: ${results.join(', ')}.${tolerated}` : '';
}

/** Waivers and policy are beside the proof, and never folded, because they limit what it shows. */
const proofSection = (summary: WorkflowRunSummary) =>
  markdownBlocks(
    proofVerdict(summary),
    checksLine(summary),
    summary.proof && renderProofDetails(summary.proof, MAX_PROOF_ITEMS),
    markdownSection('### Waivers', markdownList(summary.waivers)),
    markdownSection(
      '### Switched off by policy',
      markdownList([...summary.checksOff.map((kind) => `The ${kind} check is off.`), ...summary.gatesOff]),
    ),
  );

const readinessSection = ({ readiness }: WorkflowRunSummary) =>
  readiness &&
  markdownBlocks(
    escapeMarkdown(`${readiness.verdict}, ${readiness.risk} risk. ${readiness.summary}`),
    markdownTable([
      ['Quality', 'Out of 5'],
      ...Object.entries(readiness.scorecard).map(([name, score]) => [name, `${score}`]),
    ]),
    markdownSection('Caveats:', markdownList(readiness.caveats)),
  );

const runsSection = ({ testRuns, checks, checksOff }: WorkflowRunSummary) =>
  markdownBlocks(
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
      ...checks.map(({ verb, state, evidence }) => [
        verb,
        checksOff.includes(verb) ? 'switched off' : state.replaceAll('-', ' '),
        commandsOf(evidence),
      ]),
    ]),
    markdownSection('These tests fail on the base too:', markdownList(oldFailuresOf(checks))),
  );

function reviewsSection({ verdicts, reviews }: WorkflowRunSummary) {
  const rows = verdicts.map((it) => [stepOf(it), it.verdict ?? '', shortHash(it.codeHash), formatTime(it.endedAt)]);
  const reports = reviews.flatMap(({ step, agent = 'reviewer', content: { verdict, summary, findings } }) => [
    `${agent} at ${step}, ${verdict}: ${summary}`,
    ...findings.map((finding) => formatReviewFinding({ ...finding, cwe: undefined })),
  ]);
  return markdownBlocks(
    markdownTable([['Step', 'Verdict', 'Code', 'When'], ...rows]),
    markdownSection("Each reviewer's latest report:", markdownList(reports)),
  );
}

function approvalsSection({ approvals }: WorkflowRunSummary) {
  const rows = approvals.map((it) => [it.step, sample(Object.keys(it.files), 5), it.remark ?? '', formatTime(it.at)]);
  return markdownTable([['Step', 'A person approved', 'Note', 'When'], ...rows]);
}

const dataFlowSection = ({ dataFlow }: WorkflowRunSummary) =>
  markdownBlocks(
    escapeMarkdown(dataFlow?.summary ?? ''),
    markdownTable([
      ['Data', 'From', 'To', 'Protection'],
      ...(dataFlow?.flows ?? []).map(({ data, from, to, protection }) => [data, from, to, protection]),
    ]),
    markdownSection('Risks:', markdownList(dataFlow?.risks)),
  );

/** The sections that have something to say, in the order that a reviewer needs them. */
export async function reportSections(summary: WorkflowRunSummary): Promise<ReportSection[]> {
  const { trace } = summary;
  const gaps = trace?.gaps.length ? `: ${plural(trace.gaps.length, 'gap')}` : '';
  const sections: ReportSection[] = [
    { title: 'Summary', region: 'summary', text: await summarySection(summary) },
    { title: 'Proof', region: 'proof', text: await proofSection(summary) },
    await historySection(summary.reopenings),
    { title: 'Reviews', text: await reviewsSection(summary) },
    { title: `Traceability${gaps}`, text: trace ? await matrixSection(trace) : '' },
    { title: 'Approvals', text: await approvalsSection(summary) },
    { title: 'Spec review', text: (await readinessSection(summary)) ?? '' },
    { title: 'Runs', text: await runsSection(summary) },
    { title: 'Data flow', text: await dataFlowSection(summary) },
  ];
  return sections.filter(({ text }) => text);
}

/** The report with nothing folded, for a file. */
export const renderRunSummary = async (summary: WorkflowRunSummary): Promise<string> =>
  (await reportSections(summary)).map(({ title, text }) => `## ${title}\n\n${text}`).join('\n\n');
