import { Refused } from '../base/errors.ts';
import { describe, type Problem } from '../base/problem.ts';
import type { Project } from '../project/project.ts';
import type { ActionContext, Actions } from './action.ts';
import { type ActiveRun, activeRun } from './active-run.ts';
import { enter, tooManyTasks } from './entering.ts';
import { saidIn, touchedPaths, workSeen } from './evidence.ts';
import type { RunState } from './machine/machine.ts';
import { placesAhead } from './machine/plan.ts';
import { complete, type Evidence, obstacles } from './machine/transitions.ts';
import { migrateRun } from './migration.ts';
import { assertStepExists, NO_RUN, record, refusal, withRun } from './moves.ts';

/** What a driver lends the engine for a step's `run`. */
export interface Tools extends Pick<ActionContext, 'print' | 'signal'> {
  actions: Actions;
  judge(project: Project, command: string): Promise<Problem[]>;
}

export interface Completion {
  step: string;
  outcome: 'completed' | 'sent back' | 'halted';
  result?: string;
}

async function afresh(stale: Project) {
  const project = await stale.workspace.reopen(stale);
  const running = await activeRun(project);
  if (!running) throw new Refused(NO_RUN);
  return { project, running };
}

/** Does the step's `run`, as far as it succeeds, and looks at the outcome. */
async function attempt(project: Project, running: ActiveRun, { actions, judge, print, signal }: Tools) {
  let now = { project, running };
  const results: string[] = [];
  const failed: Problem[] = [];
  for (const name of [running.current.run ?? []].flat()) {
    const action = await actions[name]?.();
    if (!action) throw new Refused(`This strut cannot run \`${name}\`.`);
    const { problems = [], result } = await action({
      ...now,
      print,
      signal,
      judge: async (command) => judge((await afresh(project)).project, command),
    });
    // What was cut short has not failed.
    if (signal?.aborted) throw new Refused('It was interrupted.');
    now = await afresh(project);
    if (result) results.push(result);
    if (failed.push(...problems)) break;
  }
  const lacking = await now.running.unmetCompletion();
  const unmet = [
    ...lacking.filter(({ awaitsPerson }) => awaitsPerson),
    ...(await tooManyTasks(now.project, now.running.stored)),
  ];
  const isSaid = ({ problem }: Problem) => failed.some((said) => problem.endsWith(said.problem));
  failed.unshift(...lacking.filter((unmet) => !unmet.awaitsPerson && !isSaid(unmet)));
  const said = failed.length ? {} : await saidIn(now.project, now.running);
  const seen = { touched: await touchedPaths(now.project, now.running), ...(await workSeen(now.running)) };
  const evidence: Omit<Evidence, 'now'> = {
    unmet: unmet.length ? [...failed, ...unmet] : [],
    failed,
    result: results.at(-1),
    ...said,
    ...seen,
  };
  return { project: now.project, evidence };
}

function outcomeOf(before: RunState, after: RunState): Completion['outcome'] {
  if (after.halt) return 'halted';
  return after.reopenings?.length === before.reopenings?.length ? 'completed' : 'sent back';
}

/** Ends the current step, or throws `Refused` with all that it lacks. */
export async function completeStep(opened: Project, tools: Tools, named?: string): Promise<Completion> {
  const start = await migrateRun(opened, { onOutput: tools.print, signal: tools.signal });
  return withRun(start, async (running) => {
    const { stored, current, task } = running;
    const { workflow } = stored;
    if (named !== undefined) assertStepExists(workflow, named);
    const step = named ?? current.id;
    const about = { workflow: workflow.name, step, task: task?.id };

    const isBlocked = obstacles(workflow, stored.state, await running.blockers(), named).length > 0;
    const { project, evidence } = isBlocked
      ? { project: start, evidence: { unmet: await running.missing() } }
      : await attempt(start, running, tools);
    const transition = complete(workflow, stored.state, { ...evidence, now: Date.now() }, named);
    if ('refused' in transition) {
      await record(project, `${workflow.name} refused to complete step ${step}`, {
        move: 'refuse',
        ...about,
        unmet: transition.refused.map(describe),
      });
      throw refusal(`Step ${step} cannot be completed.`, transition.refused);
    }

    const next = placesAhead(workflow, transition.state)[0]?.step.id;
    const pauses = stored.stepwise && current.agent && next && !transition.state.halt;
    await enter(project, stored, pauses ? { ...transition.state, pausedAfter: step } : transition.state);
    const outcome = outcomeOf(stored.state, transition.state);
    const { result } = evidence as Evidence;
    const summary = {
      completed: `completed step ${step}${next ? '' : ' and finished'}`,
      'sent back': `was sent back from step ${step} to ${next}`,
      halted: `halted after step ${step}: ${transition.state.halt}`,
    }[outcome];
    await record(project, `${workflow.name} ${summary}`, {
      move: outcome === 'completed' ? 'complete' : outcome,
      ...about,
      next,
      result,
    });
    return { step, outcome, result };
  });
}
