// Stores a run's new state, once all that its next step needs is in place.

import { join } from 'node:path';
import { readText } from '../base/files.ts';
import { own } from '../base/own.ts';
import type { Problem } from '../base/problem.ts';
import type { Project } from '../project/project.ts';
import { tasksIn } from '../repo/tasks/tasks.ts';
import { openStepFiles } from './contracts/pipeline-files.ts';
import type { Repeat } from './definition/workflow.ts';
import { noteSpec } from './earlier-spec.ts';
import type { RunState, RunTask } from './machine/machine.ts';
import { placesAhead } from './machine/plan.ts';
import { Observer } from './requirements/observer.ts';
import { branchToAdopt, type Run } from './run.ts';
import { rememberStart } from './step-start.ts';

async function openTasks(project: Project, run: Run, { from }: Repeat): Promise<{ list: string; tasks: RunTask[] }> {
  const [list = from] = await new Observer(project, run, project.checkout).resolve([from]);
  const all = await tasksIn(readText(join(project.root, list)), list);
  const open = all.filter(({ state, optional, parent }) => state !== 'done' && !optional && !parent);
  return { list, tasks: open.map(({ id, title }) => ({ id, title })) };
}

/** Said as soon as the list is written, while its step is still open. */
export async function tooManyTasks(project: Project, run: Run): Promise<Problem[]> {
  const repeat = placesAhead(run.workflow, run.state).find(
    ({ step: { each } }) => each && !own(run.state.tasks, each.id),
  )?.step.each;
  const mayWrite = placesAhead(run.workflow, run.state)[0]?.step.allow?.write.length !== 0;
  if (!repeat?.max || !mayWrite) return [];
  const { list, tasks } = await openTasks(project, run, repeat);
  if (tasks.length <= repeat.max) return [];
  const problem = `${list} has ${tasks.length} open tasks, and one run takes at most ${repeat.max}.`;
  return [{ problem, next: `write \`${list}\` with fewer, and leave the rest to another change` }];
}

/** The state is written last, so a process that dies here leaves the run at the step that it was at. */
export async function enter(project: Project, run: Run, reached: RunState): Promise<void> {
  const { runs } = project.workspace.store;
  const branch = (await branchToAdopt(run, project.checkout)) ?? run.branch;
  const entered = { ...run, branch, included: undefined, state: reached };
  const repeat = placesAhead(run.workflow, reached)[0]?.step.each;
  if (repeat && !own(reached.tasks, repeat.id)) {
    entered.state = {
      ...reached,
      tasks: { ...reached.tasks, [repeat.id]: (await openTasks(project, entered, repeat)).tasks },
    };
  }
  const [next] = placesAhead(run.workflow, entered.state);
  if (next) {
    await openStepFiles(project, entered, next.step);
    await noteSpec(project, entered, next.step);
    await rememberStart(project, next.step.id);
  }
  await runs.write(project.root, entered);
  if (!next) runs.retire(project.root);
}
