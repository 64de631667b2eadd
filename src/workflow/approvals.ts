// A person's decision on the current step. The caller has made sure that it is a person.

import { join } from 'node:path';
import type { Project } from '../project/project.ts';
import { BadInput, Refused } from '../shared/errors.ts';
import { readText } from '../shared/files.ts';
import { getOwnProperty } from '../shared/own-property.ts';
import { formatProblem, run } from '../shared/problem.ts';
import { sample } from '../shared/text.ts';
import { type ActiveRun, loadActiveRun } from './active-run.ts';
import { modifiersForPaths } from './contracts/path-modifiers.ts';
import { enterStep } from './enter-step.ts';
import { addElapsedTime, clearHalt } from './machine/limits.ts';
import { isStepDone, remainingSteps } from './machine/plan.ts';
import {
  type ApprovalDecision,
  decisionForStep,
  setModifiers,
  type WorkflowState,
  withDecision,
} from './machine/state.ts';
import { haltOrPauseProblem, reopenStep } from './machine/transitions.ts';
import { PIPELINE_DIR } from './outputs.ts';
import {
  approvalPatterns,
  filesChangedSinceDecision,
  filesForPattern,
  hashMatchingFiles,
} from './requirements/approved-files.ts';
import { assertStepExists, auditWorkflow, withActiveRun } from './run-operations.ts';
import { modifiersFromDiff } from './step-facts.ts';

const NOTHING = 'Nothing awaits approval';
const MAX_NAMED = 20;

async function awaiting(running: ActiveRun): Promise<Pick<ApprovalDecision, 'step' | 'patterns' | 'files'>> {
  const { currentStep: current, stored, name } = running;
  const observer = running.inspector();
  const astray = await running.wrongBranchProblem();
  if (astray) throw new Refused(`${NOTHING} here. ${formatProblem(astray)}`);
  const patterns = await approvalPatterns(observer, current.completion?.require_approval);
  if (patterns.length === 0) throw new Refused(`${NOTHING}: step ${current.id} of workflow ${name} asks for none.`);
  const absent = patterns.filter((pattern) => filesForPattern(observer, pattern).length === 0);
  if (absent.length > 0) throw new Refused(`${NOTHING} yet: step ${current.id} has still to write ${sample(absent)}.`);
  const earlier = decisionForStep(stored.state, current.id);
  if (earlier?.approved && filesChangedSinceDecision(earlier, observer).length === 0) {
    throw new Refused(`${NOTHING}: step ${current.id} is already approved. Next: ${running.completeInstruction}`);
  }
  return { step: current.id, patterns, files: hashMatchingFiles(observer, patterns) };
}

async function masked(text?: string): Promise<string | undefined> {
  return text && (await import('../shared/secrets/mask.ts')).maskSecrets(text);
}

async function deciding<T>(project: Project, move: (running: ActiveRun) => Promise<T>): Promise<T> {
  if (!(await loadActiveRun(project))) throw new Refused(`${NOTHING}: no workflow is running here.`);
  return withActiveRun(project, move);
}

const subjectOf = ({ name, step }: ActiveRun, files = {}): string =>
  `step ${step.id} of workflow ${name}${Object.keys(files).length ? `: ${sample(Object.keys(files), MAX_NAMED)}` : ''}`;

/** Reads `trust`, `trust=false` and the like. The person is taken to know of what the scan and the diff show by now. */
async function overridden(project: Project, running: ActiveRun, settings: string[]): Promise<WorkflowState> {
  const { workflow, state } = running.stored;
  const agents = workflow.steps.flatMap(({ agent }) => [agent ?? []].flat());
  const known = [
    ...new Set([...workflow.steps, ...agents].flatMap((it) => (typeof it === 'string' ? [] : (it.when ?? [])))),
  ];
  const changes = settings
    .flatMap((setting) => setting.split(','))
    .map((setting) => {
      const [, name = '', value = 'true'] = /^(.*?)(?:=(true|on|yes|false|off|no))?$/i.exec(setting.trim()) ?? [];
      if (known.includes(name)) return [name, /^(true|on|yes)$/i.test(value)] as const;
      throw new BadInput(`--set takes NAME or NAME=false, for one of: ${known.join(', ') || 'none in this workflow'}.`);
    });
  const scan = readText(join(project.root, PIPELINE_DIR, 'scan.json')) ?? '';
  const scanned = [...scan.matchAll(/"([^"\n]+)"/g)].map(([, text = '']) => text);
  const [seen, touched] = [modifiersForPaths(project, scanned), await modifiersFromDiff(project, running)];
  const overrides = Object.fromEntries(
    changes.map(([name]) => [name, [...(getOwnProperty(seen, name) ?? []), ...(getOwnProperty(touched, name) ?? [])]]),
  );
  return { ...setModifiers(state, Object.fromEntries(changes)), overrides: { ...state.overrides, ...overrides } };
}

/** Approves the current step's files as they are now, or lets a halted run go on. Gives the line to show. */
export function approveStep(
  project: Project,
  { note, set = [] }: { note?: string; set?: string[] } = {},
): Promise<string> {
  return deciding(project, async (running) => {
    const { stored, currentStep: current, name } = running;
    const remark = await masked(note);
    let state = set.length ? await overridden(project, running, set) : stored.state;
    const said = set.length ? [`Modifiers: ${state.modifiers?.join(', ') || 'none'}.`] : [];
    let files: ApprovalDecision['files'] | undefined;
    if (haltOrPauseProblem(state)) {
      said.push(`Workflow ${name} goes on at step ${current.id}${state.halt ? ', with its budgets as new' : ''}.`);
      state = state.halt ? addElapsedTime(clearHalt(state), Date.now(), true) : { ...state, pausedAfter: undefined };
    } else if (!set.length || (await running.unmetRequirements()).some(({ awaitsPerson }) => awaitsPerson)) {
      const subject = await awaiting(running);
      files = subject.files;
      state = withDecision(state, { ...subject, approved: true, remark, at: Date.now() });
      said.push(`Approved ${subjectOf(running, files)}.`);
    }
    const moved = remainingSteps(stored.workflow, state)[0]?.step !== current;
    if (moved) await enterStep(project, stored, state);
    else await project.store.runs.write(project.root, { ...stored, state });
    const detail = { move: 'approve', workflow: name, step: current.id, files, remark, set, lifted: stored.state.halt };
    await auditWorkflow(project, `${name} step ${current.id} was approved`, detail);
    const next = files && !moved ? running.completeInstruction : run('strut-workflow', 'next');
    return [...said, ...(remark ? [`Note: ${remark}`] : []), `Next: ${next}`].join(' ');
  });
}

/** Turns the current step's files down, or answers a halt, by reopening a step. Gives the line to show. */
export async function rejectStep(
  project: Project,
  { reason, to: asked }: { reason: string; to?: string },
): Promise<string> {
  const remark = await masked(reason.trim());
  if (!remark) throw new BadInput('A rejection needs a reason, which the agent is told.');
  return deciding(project, async (running) => {
    const { stored, currentStep: current, name } = running;
    const { workflow } = stored;
    const subject = haltOrPauseProblem(stored.state) ? undefined : await awaiting(running);
    const to = asked ?? current.on_reject ?? current.id;
    assertStepExists(workflow, to);
    if (to !== current.id && !isStepDone(workflow, stored.state, to)) {
      throw new BadInput(
        `Step ${to} comes after ${current.id}. A rejection goes back to ${current.id} or an earlier step.`,
      );
    }
    const at = Date.now();
    const answered = subject
      ? withDecision(stored.state, { ...subject, approved: false, remark, at })
      : clearHalt(stored.state);
    await enterStep(project, stored, reopenStep(workflow, answered, { step: to, by: 'person', reason: remark, at }));
    const detail = { move: 'reject', workflow: name, step: current.id, files: subject?.files, remark, to };
    await auditWorkflow(project, `${name} step ${current.id} was rejected`, detail);
    const next = `${run('strut-workflow', 'status')} and mend that`;
    return `Rejected ${subjectOf(running, subject?.files)}. The run is at step ${to}. Reason: ${remark} Next: ${next}`;
  });
}
