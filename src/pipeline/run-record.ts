// All that strut can vouch for about a run, under way or not.
import { Checks } from '../checks/checks.ts';
import { type Evidence, Ledger } from '../checks/evidence.ts';
import type { Standing } from '../checks/problems.ts';
import type { Verb } from '../policy/checks.ts';
import type { Project } from '../project/project.ts';
import { describeWaiver, standingOf } from '../project/standing.ts';
import { type Trace, traceSpec } from '../specs/trace.ts';
import { newestRecords } from '../store/log-files.ts';
import type { DataFlow, Intent, Readiness, Review } from '../workflow/contracts/content.ts';
import type { Decision, Visit } from '../workflow/machine/machine.ts';
import { isOn } from '../workflow/outputs.ts';
import type { Run } from '../workflow/run.ts';
import { intentOf, titleOf, writtenUnder } from './run-facts.ts';

export interface RunRecord {
  summary: string;
  intent?: Intent;
  readiness?: Readiness;
  modifiers: string[];
  trace?: Trace;
  /** The run of the tests that ended each step which asks for one. */
  testRuns: { visit: Visit; evidence: Evidence }[];
  /** For the code as it is. */
  checks: ({ verb: Verb } & Standing)[];
  verdicts: Visit[];
  /** Each reviewer's latest. */
  reviews: { step: string; agent?: string; content: Review }[];
  approvals: Decision[];
  waivers: string[];
  dataFlow?: DataFlow;
}

async function testRunsOf(project: Project, { workflow, state }: Run): Promise<RunRecord['testRuns']> {
  const ledger = new Ledger(project);
  const branch = await ledger.branchKey((await project.checkout?.head())?.branch);
  const runs: RunRecord['testRuns'] = [];
  for (const visit of state.visits) {
    const { require_failing, require_checks } = workflow.steps.find(({ id }) => id === visit.step)?.completion ?? {};
    if (!require_failing && !require_checks?.includes('test')) continue;
    const result = require_failing ? ({ redness: 'red' } as const) : { green: true };
    const evidence = await ledger.latest({
      verb: 'test',
      ...(branch && { branch }),
      ...result,
      before: visit.endedAt + 1,
    });
    if (evidence) runs.push({ visit, evidence });
  }
  return runs;
}

/** Those in force now, and those from the log that were granted during the run and have ended. */
async function waiversOf(project: Project, { state }: Run): Promise<string[]> {
  const here = (await project.checkout?.head())?.branch;
  const { off, waivers } = standingOf(project);
  const lines = waivers.filter(({ branch }) => !branch || branch === here).map(describeWaiver);
  for (const { kind, time, summary, detail, project: root } of newestRecords(project.workspace.store.dir)) {
    if (Date.parse(time) < state.startedAt) break;
    if (kind === 'waive' && root === project.root) lines.push(summary);
    if (kind === 'off' && (root === project.root || detail?.all)) lines.push(`strut was turned off at ${time}.`);
  }
  return [...new Set(off ? [...lines, 'strut is off.'] : lines)];
}

export async function recordOf(project: Project, run: Run): Promise<RunRecord> {
  const { workflow, state } = run;
  const spec = await project.checkout?.spec();
  const intent = intentOf(project, run);
  const checks = new Checks(project);
  const verbs = new Set(
    workflow.steps.flatMap(({ gate, completion }) => [gate, completion].flatMap((part) => part?.require_checks ?? [])),
  );
  return {
    summary: intent?.goal ?? titleOf(project, run),
    intent,
    readiness: writtenUnder<Readiness>(project, run, 'readiness').at(-1)?.content,
    modifiers: ['trust', 'decompose'].filter((name) => isOn(state, [name])),
    trace: spec && (await traceSpec(project, spec.document, { trust: isOn(state, ['trust']) })),
    testRuns: await testRunsOf(project, run),
    checks: await Promise.all([...verbs].map(async (verb) => ({ verb, ...(await checks.standing(verb)) }))),
    verdicts: state.visits.filter(({ verdict }) => verdict),
    reviews: writtenUnder<Review>(project, run, 'review').map(({ step, agent, content }) => ({
      step,
      agent: agent?.name,
      content,
    })),
    approvals: (state.decisions ?? []).filter(
      ({ approved, step }) => approved && state.visits.some((it) => it.step === step),
    ),
    waivers: await waiversOf(project, run),
    dataFlow: writtenUnder<DataFlow>(project, run, 'data-flow').at(-1)?.content,
  };
}
