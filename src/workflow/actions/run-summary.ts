// Collects the recorded evidence about a run, whether it is under way or finished.

import { activeOverrides, describeWaiver } from '../../project/active-overrides.ts';
import { CHECK_KINDS } from '../../project/policy/checks-schema.ts';
import type { Policy } from '../../project/policy/policy.ts';
import type { Project } from '../../project/project.ts';
import { noTestReason } from '../../project/repo/no-test.ts';
import { branchSpec } from '../../project/repo/specs/spec-finder.ts';
import { newestRecords } from '../../project/store/log-files.ts';
import { type CheckRunRecord, CheckRunStore } from '../checks/check-run-store.ts';
import { Checks } from '../checks/checks.ts';
import type { DataFlowOutput, ReadinessOutput, ReviewOutput } from '../contracts/output-types.ts';
import type { CompletedStep } from '../machine/state.ts';
import { hasModifiers } from '../outputs.ts';
import { Proofs } from '../proof/proofs.ts';
import { traceSpec } from '../specs/trace.ts';
import type { WorkflowRun } from '../workflow-run.ts';
import { changeSummary, describeBranch } from './describe-change.ts';
import { completedOutputs, readIntent } from './run-outputs.ts';

export type WorkflowRunSummary = Awaited<ReturnType<typeof buildRunSummary>>;

/** For each completed step that requires failing or passing tests, the test run that satisfied it. */
async function testRunsOf(project: Project, { workflow, state }: WorkflowRun) {
  const checkRuns = new CheckRunStore(project);
  const branch = await checkRuns.branchKey((await project.checkout?.head())?.branch);
  const runs: { visit: CompletedStep; evidence: CheckRunRecord }[] = [];
  for (const visit of state.visits) {
    const { require_failing, require_checks } = workflow.steps.find(({ id }) => id === visit.step)?.completion ?? {};
    if (!require_failing && !require_checks?.includes('test')) continue;
    const result = require_failing ? ({ redness: 'red' } as const) : { green: true };
    const before = visit.endedAt + 1;
    const evidence = await checkRuns.latest({ verb: 'test', ...(branch && { branch }), ...result, before });
    if (evidence) runs.push({ visit, evidence });
  }
  return runs;
}

/** The waivers that are in force, and those in the audit log that were granted during the run. */
async function waiversOf(project: Project, { state }: WorkflowRun): Promise<string[]> {
  const currentBranch = (await project.checkout?.head())?.branch;
  const { off, waivers } = activeOverrides(project);
  const lines = waivers.filter(({ branch }) => !branch || branch === currentBranch).map(describeWaiver);
  const noTest = project.checkout && (await noTestReason(project, project.checkout));
  if (noTest) lines.push(`A person agreed that this change needs no spec and no new test: ${noTest}`);
  for (const { kind, time, summary, detail, project: root } of newestRecords(project.store.dir)) {
    if (Date.parse(time) < state.startedAt) break;
    if (kind === 'waive' && root === project.root) lines.push(summary);
    if (kind === 'off' && (root === project.root || detail?.all)) lines.push(`strut was turned off at ${time}.`);
  }
  return [...new Set(off ? [...lines, 'strut is off.'] : lines)];
}

/** The gates that a policy file turns off or lets only warn, and the rules that it turns off. */
const loosenedGates = ({ gates, rules }: Policy): string[] => [
  ...Object.entries(gates).flatMap(([id, { mode }]) =>
    mode === 'off' || mode === 'warn' ? `The gate ${id} ${mode === 'off' ? 'is off' : 'only warns'}.` : [],
  ),
  ...rules.filter(({ mode }) => mode === 'off').map(({ id }) => `The rule ${id} is off.`),
];

/** `checks` are reported for the current code. Pass an instance that has already hashed it, to save doing so again. */
export async function buildRunSummary(project: Project, run: WorkflowRun, checks = new Checks(project)) {
  const { workflow, state } = run;
  const spec = await branchSpec(project.checkout);
  const intent = readIntent(project, run);
  const requirements = workflow.steps.flatMap(({ gate, completion }) => [gate, completion]);
  const verbs = new Set(requirements.flatMap((part) => part?.require_checks ?? []));
  const completed = new Set(state.visits.map(({ step }) => step));
  const reviews = completedOutputs<ReviewOutput>(project, run, 'review');
  return {
    summary: await changeSummary(project, run),
    type: project.checkout && (await describeBranch(project, run)).type,
    intent,
    readiness: completedOutputs<ReadinessOutput>(project, run, 'readiness').at(-1)?.content,
    modifiers: ['trust', 'decompose'].filter((name) => hasModifiers(state, [name])),
    trace: spec && (await traceSpec(project, spec.document, { trust: hasModifiers(state, ['trust']) })),
    testRuns: await testRunsOf(project, run),
    checks: await Promise.all([...verbs].map(async (verb) => ({ verb, ...(await checks.status(verb)) }))),
    proof: await new Proofs(project, checks).latest(),
    verdicts: state.visits.filter(({ verdict }) => verdict),
    reviews: reviews.map(({ step, agent, content }) => ({ step, agent: agent?.name, content })),
    approvals: (state.decisions ?? []).filter(({ approved, step }) => approved && completed.has(step)),
    reopenings: state.reopenings ?? [],
    waivers: await waiversOf(project, run),
    checksOff: CHECK_KINDS.filter((kind) => project.policy.checks[kind] === false),
    gatesOff: loosenedGates(project.policy),
    dataFlow: completedOutputs<DataFlowOutput>(project, run, 'data-flow').at(-1)?.content,
  };
}
