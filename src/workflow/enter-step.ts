// Stores a run's new state, once all that its next step needs is in place.

import { join } from 'node:path';
import type { Project } from '../project/project.ts';
import { parseMaskedTasks } from '../project/repo/tasks/branch-tasks.ts';
import { readText } from '../shared/files.ts';
import { getOwnProperty } from '../shared/own-property.ts';
import type { Problem } from '../shared/problem.ts';
import { prepareStepFiles } from './contracts/pipeline-files.ts';
import type { ForEach } from './definition/workflow.ts';
import { remainingSteps } from './machine/plan.ts';
import type { RunTask, WorkflowState } from './machine/state.ts';
import { ProjectInspector } from './requirements/project-inspector.ts';
import { recordSpecOwner } from './spec-ownership.ts';
import { saveStepSnapshot } from './step-snapshot.ts';
import { branchToAdopt, type WorkflowRun } from './workflow-run.ts';

async function openTasks(
  project: Project,
  run: WorkflowRun,
  { from }: ForEach,
): Promise<{ list: string; tasks: RunTask[] }> {
  const [list = from] = await new ProjectInspector(project, run, project.checkout).resolvePatterns([from]);
  const all = await parseMaskedTasks(readText(join(project.root, list)), list);
  const open = all.filter(({ state, optional, parent }) => state !== 'done' && !optional && !parent);
  return { list, tasks: open.map(({ id, title }) => ({ id, title })) };
}

/** Said as soon as the list is written, while its step is still open. */
export async function taskLimitProblems(project: Project, run: WorkflowRun): Promise<Problem[]> {
  const repeat = remainingSteps(run.workflow, run.state).find(
    ({ step: { each } }) => each && !getOwnProperty(run.state.tasks, each.id),
  )?.step.each;
  const mayWrite = remainingSteps(run.workflow, run.state)[0]?.step.allow?.write.length !== 0;
  if (!repeat?.max || !mayWrite) return [];
  const { list, tasks } = await openTasks(project, run, repeat);
  if (tasks.length <= repeat.max) return [];
  const problem = `${list} has ${tasks.length} open tasks, and one run takes at most ${repeat.max}.`;
  return [{ problem, next: `write \`${list}\` with fewer, and leave the rest to another change` }];
}

/** The state is written last, so a process that dies here leaves the run at the step that it was at. */
export async function enterStep(project: Project, run: WorkflowRun, reached: WorkflowState): Promise<void> {
  const { runs } = project.store;
  const branch = (await branchToAdopt(run, project.checkout)) ?? run.branch;
  const entered = { ...run, branch, included: undefined, state: reached };
  const repeat = remainingSteps(run.workflow, reached)[0]?.step.each;
  if (repeat && !getOwnProperty(reached.tasks, repeat.id)) {
    entered.state = {
      ...reached,
      tasks: { ...reached.tasks, [repeat.id]: (await openTasks(project, entered, repeat)).tasks },
    };
  }
  const [next] = remainingSteps(run.workflow, entered.state);
  if (next) {
    await prepareStepFiles(project, entered, next.step);
    await recordSpecOwner(project, entered, next.step);
    await saveStepSnapshot(project, next.step.id);
  }
  await runs.write(project.root, entered);
  if (!next) runs.markFinished(project.root);
}
