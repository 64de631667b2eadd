// A person's decision on the current step. The caller has made sure that it is a person.
import { BadInput, Refused } from '../base/errors.ts';
import { describe, run } from '../base/problem.ts';
import { sample } from '../base/text.ts';
import type { Project } from '../project/project.ts';
import { type ActiveRun, activeRun } from './active-run.ts';
import { approvalPatterns, changedAfter, digestsOf, filesNamed } from './approved-files.ts';
import { type Decision, decided, decisionOn, isDone, reopened } from './machine.ts';
import { assertStepExists, record, withRun } from './moves.ts';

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

async function decide(project: Project, approved: boolean, remark?: string, to?: string) {
  if (!(await activeRun(project))) throw new Refused(`${NOTHING}: no workflow is running here.`);
  return withRun(project, async (running) => {
    const { stored, name } = running;
    const subject = await awaiting(running);
    const { step, files } = subject;
    if (to !== undefined) assertStepExists(stored.workflow, to);
    if (to !== undefined && to !== step && !isDone(stored.state, to)) {
      throw new BadInput(`Step ${to} comes after ${step}. A rejection goes back to ${step} or an earlier step.`);
    }
    const { maskSecrets } = await import('../secrets/mask.ts');
    const said = remark && (await maskSecrets(remark));
    const now = Date.now();
    const state = decided(stored.state, { ...subject, approved, remark: said, at: now });
    const sentBack = approved
      ? state
      : reopened(state, { step: to ?? step, by: 'person', reason: said ?? '', at: now });
    await project.workspace.store.runs.write(project.root, { ...stored, state: sentBack });
    const detail = { move: approved ? 'approve' : 'reject', workflow: name, step, files, remark: said, to };
    await record(project, `${name} step ${step} was ${approved ? 'approved' : 'rejected'}`, detail);
    return { running, said, what: `step ${step} of workflow ${name}: ${sample(Object.keys(files), MAX_NAMED)}` };
  });
}

/** Approves the current step's files as they are now, and gives the line to show. */
export async function approveStep(project: Project, { note }: { note?: string } = {}): Promise<string> {
  const { running, what, said } = await decide(project, true, note);
  return `Approved ${what}.${said ? ` Note: ${said}` : ''} Next: ${running.completing}`;
}

/** Turns the current step's files down, perhaps back to an earlier step, and gives the line to show. */
export async function rejectStep(project: Project, { reason, to }: { reason: string; to?: string }): Promise<string> {
  if (!reason.trim()) throw new BadInput('A rejection needs a reason, which the agent is told.');
  const { running, what, said } = await decide(project, false, reason, to);
  const next = `${run('strut-workflow', 'status')} and mend that`;
  return `Rejected ${what}. The run is at step ${to ?? running.step.id}. Reason: ${said} Next: ${next}`;
}
