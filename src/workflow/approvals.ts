// A person's decision on the current step. The caller has made sure that it is a person.

import { join } from 'node:path';
import { BadInput, Refused } from '../base/errors.ts';
import { readText } from '../base/files.ts';
import { own } from '../base/own.ts';
import { describe, run } from '../base/problem.ts';
import { sample } from '../base/text.ts';
import type { Project } from '../project/project.ts';
import { type ActiveRun, activeRun } from './active-run.ts';
import { pathModifiers } from './contracts/path-modifiers.ts';
import { enter } from './entering.ts';
import { touchedPaths } from './evidence.ts';
import { clocked, lifted } from './machine/limits.ts';
import { type Decision, decided, decisionOn, type RunState, switched } from './machine/machine.ts';
import { isDone, placesAhead } from './machine/plan.ts';
import { reopened, waiting } from './machine/transitions.ts';
import { assertStepExists, record, withRun } from './moves.ts';
import { PIPELINE } from './outputs.ts';
import { approvalPatterns, changedAfter, digestsOf, filesNamed } from './requirements/approved-files.ts';

const NOTHING = 'Nothing awaits approval';
const MAX_NAMED = 20;

async function awaiting(running: ActiveRun): Promise<Pick<Decision, 'step' | 'patterns' | 'files'>> {
  const { current, stored, name } = running;
  const observer = running.observer();
  const astray = await running.offBranch();
  if (astray) throw new Refused(`${NOTHING} here. ${describe(astray)}`);
  const patterns = await approvalPatterns(observer, current.completion?.require_approval);
  if (patterns.length === 0) throw new Refused(`${NOTHING}: step ${current.id} of workflow ${name} asks for none.`);
  const absent = patterns.filter((pattern) => filesNamed(observer, pattern).length === 0);
  if (absent.length > 0) throw new Refused(`${NOTHING} yet: step ${current.id} has still to write ${sample(absent)}.`);
  const earlier = decisionOn(stored.state, current.id);
  if (earlier?.approved && changedAfter(earlier, observer).length === 0) {
    throw new Refused(`${NOTHING}: step ${current.id} is already approved. Next: ${running.completing}`);
  }
  return { step: current.id, patterns, files: digestsOf(observer, patterns) };
}

async function masked(text?: string): Promise<string | undefined> {
  return text && (await import('../secrets/mask.ts')).maskSecrets(text);
}

async function deciding<T>(project: Project, move: (running: ActiveRun) => Promise<T>): Promise<T> {
  if (!(await activeRun(project))) throw new Refused(`${NOTHING}: no workflow is running here.`);
  return withRun(project, move);
}

const subjectOf = ({ name, step }: ActiveRun, files = {}): string =>
  `step ${step.id} of workflow ${name}${Object.keys(files).length ? `: ${sample(Object.keys(files), MAX_NAMED)}` : ''}`;

/** Reads `trust`, `trust=false` and the like. The person is taken to know of what the scan and the diff show by now. */
async function overridden(project: Project, running: ActiveRun, settings: string[]): Promise<RunState> {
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
  const scan = readText(join(project.root, PIPELINE, 'scan.json')) ?? '';
  const scanned = [...scan.matchAll(/"([^"\n]+)"/g)].map(([, text = '']) => text);
  const [seen, touched] = [pathModifiers(project, scanned), await touchedPaths(project, running)];
  const overrides = Object.fromEntries(
    changes.map(([name]) => [name, [...(own(seen, name) ?? []), ...(own(touched, name) ?? [])]]),
  );
  return { ...switched(state, Object.fromEntries(changes)), overrides: { ...state.overrides, ...overrides } };
}

/** Approves the current step's files as they are now, or lets a halted run go on. Gives the line to show. */
export function approveStep(
  project: Project,
  { note, set = [] }: { note?: string; set?: string[] } = {},
): Promise<string> {
  return deciding(project, async (running) => {
    const { stored, current, name } = running;
    const remark = await masked(note);
    let state = set.length ? await overridden(project, running, set) : stored.state;
    const said = set.length ? [`Modifiers: ${state.modifiers?.join(', ') || 'none'}.`] : [];
    let files: Decision['files'] | undefined;
    if (waiting(state)) {
      said.push(`Workflow ${name} goes on at step ${current.id}${state.halt ? ', with its budgets as new' : ''}.`);
      state = state.halt ? clocked(lifted(state), Date.now(), true) : { ...state, pausedAfter: undefined };
    } else if (!set.length || (await running.missing()).some(({ awaitsPerson }) => awaitsPerson)) {
      const subject = await awaiting(running);
      files = subject.files;
      state = decided(state, { ...subject, approved: true, remark, at: Date.now() });
      said.push(`Approved ${subjectOf(running, files)}.`);
    }
    const moved = placesAhead(stored.workflow, state)[0]?.step !== current;
    if (moved) await enter(project, stored, state);
    else await project.workspace.store.runs.write(project.root, { ...stored, state });
    const detail = { move: 'approve', workflow: name, step: current.id, files, remark, set, lifted: stored.state.halt };
    await record(project, `${name} step ${current.id} was approved`, detail);
    const next = files && !moved ? running.completing : run('strut-workflow', 'next');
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
    const { stored, current, name } = running;
    const { workflow } = stored;
    const subject = waiting(stored.state) ? undefined : await awaiting(running);
    const to = asked ?? current.on_reject ?? current.id;
    assertStepExists(workflow, to);
    if (to !== current.id && !isDone(workflow, stored.state, to)) {
      throw new BadInput(
        `Step ${to} comes after ${current.id}. A rejection goes back to ${current.id} or an earlier step.`,
      );
    }
    const at = Date.now();
    const answered = subject
      ? decided(stored.state, { ...subject, approved: false, remark, at })
      : lifted(stored.state);
    await enter(project, stored, reopened(workflow, answered, { step: to, by: 'person', reason: remark, at }));
    const detail = { move: 'reject', workflow: name, step: current.id, files: subject?.files, remark, to };
    await record(project, `${name} step ${current.id} was rejected`, detail);
    const next = `${run('strut-workflow', 'status')} and mend that`;
    return `Rejected ${subjectOf(running, subject?.files)}. The run is at step ${to}. Reason: ${remark} Next: ${next}`;
  });
}
