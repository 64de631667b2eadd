// Approving and rejecting the current step. The caller must have checked that a person, not an agent, is asking.

import { basename, join } from 'node:path';
import type { Project } from '../project/project.ts';
import { BadInput, Refused } from '../shared/errors.ts';
import { readText } from '../shared/files.ts';
import { sha256 } from '../shared/hash.ts';
import { getOwnProperty } from '../shared/own-property.ts';
import { formatProblem, run } from '../shared/problem.ts';
import { sample } from '../shared/text.ts';
import { type ActiveRun, loadActiveRun } from './active-run.ts';
import { modifiersForPaths } from './contracts/path-modifiers.ts';
import { enterStep } from './enter-step.ts';
import { recordRunEvent } from './history.ts';
import { addElapsedTime, clearHalt } from './machine/limits.ts';
import { remainingSteps } from './machine/plan.ts';
import { hasReached, reopenStep } from './machine/reopen.ts';
import { DRAFTED, FULL, leaveShortPath, SHORT } from './machine/short-path.ts';
import { decisionForStep, setModifiers, type WorkflowState, withDecision } from './machine/state.ts';
import { haltOrPauseProblem } from './machine/transitions.ts';
import { agentsOf, PIPELINE_DIR } from './outputs.ts';
import {
  approvalPatterns,
  filesChangedSinceDecision,
  filesForPattern,
  hashMatchingFiles,
} from './requirements/approved-files.ts';
import { assertStepExists, withActiveRun } from './run-operations.ts';
import { modifiersFromDiff } from './step-facts.ts';
import { maskForStorage } from './workflow-run.ts';

const NOTHING_AWAITS = 'Nothing awaits approval';
const MAX_NAMED = 20;

/** What the person is deciding on. Throws `Refused` if the current step is not waiting for a decision. */
async function filesAwaitingApproval(activeRun: ActiveRun) {
  const { currentStep, step, stored, name } = activeRun;
  const inspector = activeRun.inspector();
  const wrongBranch = await activeRun.wrongBranchProblem();
  if (wrongBranch) throw new Refused(`${NOTHING_AWAITS} here. ${formatProblem(wrongBranch)}`);
  const patterns = await approvalPatterns(inspector, currentStep.completion?.require_approval);
  if (patterns.length === 0) throw new Refused(`${NOTHING_AWAITS}: step ${step.id} of workflow ${name} asks for none.`);
  const absent = patterns.filter((pattern) => filesForPattern(inspector, pattern).length === 0);
  if (absent.length > 0)
    throw new Refused(`${NOTHING_AWAITS} yet: step ${step.id} has still to write ${sample(absent)}.`);
  const earlier = decisionForStep(stored.state, step.id);
  if (earlier?.approved && filesChangedSinceDecision(earlier, inspector).length === 0) {
    throw new Refused(`${NOTHING_AWAITS}: step ${step.id} is already approved. Next: ${activeRun.completeInstruction}`);
  }
  return { step: step.id, patterns, files: hashMatchingFiles(inspector, patterns) };
}

/** Identifies what a person would decide on now: the step, any halt or pause, and the files as they are. */
export async function decisionSubjectId(activeRun: ActiveRun): Promise<string> {
  const { currentStep, task, stored } = activeRun;
  const inspector = activeRun.inspector();
  const patterns = await approvalPatterns(inspector, currentStep.completion?.require_approval);
  const { startedAt, halt, pausedAfter } = stored.state;
  return sha256(
    JSON.stringify([startedAt, currentStep.id, task, halt, pausedAfter, hashMatchingFiles(inspector, patterns)]),
  );
}

/** `seen` is the `decisionSubjectId` of what the person was shown, if strut showed it. */
async function withRunToDecide<T>(
  project: Project,
  seen: string | undefined,
  decide: (activeRun: ActiveRun) => Promise<T>,
): Promise<T> {
  if (!(await loadActiveRun(project))) throw new Refused(`${NOTHING_AWAITS}: no workflow is running here.`);
  return withActiveRun(project, async (activeRun) => {
    if (seen && seen !== (await decisionSubjectId(activeRun)))
      throw new Refused('That has changed since it was shown to you. Next: read it again, then decide');
    return decide(activeRun);
  });
}

/** Where a person's words go by default. An agent that is blocked by a frozen test cannot act on them itself. */
async function defaultRejectionTarget(activeRun: ActiveRun): Promise<string> {
  const { currentStep, stored } = activeRun;
  const { halt } = stored.state;
  if (!halt?.startsWith('BLOCKED')) return currentStep.on_reject ?? currentStep.id;
  const { done, now } = await activeRun.fileRules();
  const tests = (await activeRun.inspector().changedFiles()).filter((file) => file.class === 'test');
  const namesFrozenTest = !now.writesTests && tests.some(({ path }) => halt.includes(basename(path)));
  return (namesFrozenTest && done.findLast(({ writesTests }) => writesTests)?.step.id) || currentStep.id;
}

const describeSubject = ({ name, step }: ActiveRun, files = {}): string =>
  `step ${step.id} of workflow ${name}${Object.keys(files).length ? `: ${sample(Object.keys(files), MAX_NAMED)}` : ''}`;

/**
 * Applies `--set` arguments such as `trust` or `trust=false`. The paths that call for each modifier now are stored with
 * it, so that only a new path can switch it on again against the person's choice.
 */
async function applyModifierSettings(project: Project, activeRun: ActiveRun, settings: string[]) {
  const { workflow, state } = activeRun.stored;
  const conditions = [...workflow.steps, ...workflow.steps.flatMap(agentsOf)];
  const named = conditions.flatMap(({ when = [], unless = [] }) => [...when, ...unless]);
  const known = [
    ...new Set(
      named.filter((name) => !name.endsWith('_task')).map((name) => (name === SHORT || name === DRAFTED ? FULL : name)),
    ),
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
  const sources = [modifiersForPaths(project, scanned), await modifiersFromDiff(project, activeRun)];
  const overrides = { ...state.overrides };
  for (const [name] of changes) overrides[name] = sources.flatMap((paths) => getOwnProperty(paths, name) ?? []);
  const changed = { ...setModifiers(state, Object.fromEntries(changes)), overrides };
  return changes.some(([, isOn]) => isOn) ? leaveShortPath(changed) : changed;
}

/** Approves the current step's files as they are now, or lets a halted or paused run go on. Resolves to a message. */
export function approveStep(
  project: Project,
  { note, set = [], seen }: { note?: string; set?: string[]; seen?: string } = {},
): Promise<string> {
  return withRunToDecide(project, seen, async (activeRun) => {
    const { stored, step, currentStep, name } = activeRun;
    const remark = note && (await maskForStorage(note));
    let state: WorkflowState = set.length ? await applyModifierSettings(project, activeRun, set) : stored.state;
    const sentences = set.length ? [`Modifiers: ${state.modifiers?.join(', ') || 'none'}.`] : [];
    let files: Record<string, string> | undefined;
    if (haltOrPauseProblem(state)) {
      sentences.push(`Workflow ${name} goes on at step ${step.id}${state.halt ? ', with its budgets reset' : ''}.`);
      // The agent is told a reopening's reason, so that is how a note reaches it.
      if (remark)
        state = reopenStep(stored.workflow, state, { step: step.id, by: 'person', reason: remark, at: Date.now() });
      state = state.halt ? addElapsedTime(clearHalt(state), Date.now(), true) : { ...state, pausedAfter: undefined };
    } else if (!set.length || (await activeRun.unmetRequirements()).some(({ awaitsPerson }) => awaitsPerson)) {
      const subject = await filesAwaitingApproval(activeRun);
      files = subject.files;
      state = withDecision(state, { ...subject, approved: true, remark, at: Date.now() });
      sentences.push(`Approved ${describeSubject(activeRun, files)}.`);
    }
    const moved = remainingSteps(stored.workflow, state)[0]?.step !== currentStep;
    if (moved) await enterStep(project, stored, state);
    else await project.store.runs.write(project.root, { ...stored, state });
    const event = { workflow: name, step: step.id, files, remark, set, lifted: stored.state.halt };
    await recordRunEvent(project, `step ${step.id} was approved`, { move: 'approve', ...event });
    const next = files && !moved ? activeRun.completeInstruction : run('strut-workflow', 'next');
    return [...sentences, ...(remark ? [`Note: ${remark}`] : []), `Next: ${next}`].join(' ');
  });
}

/** Rejects the current step's files, or answers a halt, by reopening the step `to`. Resolves to a message. */
export async function rejectStep(
  project: Project,
  { reason, to: target, seen }: { reason: string; to?: string; seen?: string },
): Promise<string> {
  const remark = await maskForStorage(reason.trim());
  if (!remark) throw new BadInput('A rejection needs a reason, which the agent is told.');
  return withRunToDecide(project, seen, async (activeRun) => {
    const { stored, step, name } = activeRun;
    const { workflow } = stored;
    const subject = haltOrPauseProblem(stored.state) ? undefined : await filesAwaitingApproval(activeRun);
    const wanted = target ?? (await defaultRejectionTarget(activeRun));
    assertStepExists(workflow, wanted);
    if (!hasReached(workflow, stored.state, wanted)) {
      throw new BadInput(
        `Step ${wanted} comes after ${step.id}. A rejection goes back to ${step.id} or an earlier step.`,
      );
    }
    const at = Date.now();
    const answered = subject
      ? withDecision(stored.state, { ...subject, approved: false, remark, at })
      : clearHalt(stored.state);
    const state = reopenStep(workflow, answered, { step: wanted, by: 'person', reason: remark, at });
    const to = state.reopenings?.at(-1)?.step;
    await enterStep(project, stored, state);
    const event = { workflow: name, step: step.id, files: subject?.files, remark, to };
    await recordRunEvent(project, `step ${step.id} was rejected`, { move: 'reject', ...event });
    const hasAgents = workflow.steps.some(({ agent }) => agent);
    const next = hasAgents ? run('strut-workflow', 'next') : `${run('strut-workflow', 'status')} and fix that`;
    return `${subject ? 'Rejected' : 'Answered'} ${describeSubject(activeRun, subject?.files)}. The run is at step ${to}. Reason: ${remark} Next: ${next}`;
  });
}
