// Moves a run to a new state, after preparing everything that its next step needs.

import { join } from 'node:path';
import type { Project } from '../project/project.ts';
import { parseMaskedTasks } from '../project/repo/tasks/branch-tasks.ts';
import { readText } from '../shared/files.ts';
import { getOwnProperty } from '../shared/own-property.ts';
import type { Problem } from '../shared/problem.ts';
import { prepareStepFiles } from './contracts/pipeline-files.ts';
import type { ForEach } from './definition/workflow.ts';
import { remainingSteps } from './machine/plan.ts';
import type { WorkflowState } from './machine/state.ts';
import { ProjectInspector } from './requirements/project-inspector.ts';
import { recordSpecOwner } from './spec-ownership.ts';
import { saveStepSnapshot } from './step-snapshot.ts';
import { branchToAdopt, type WorkflowRun } from './workflow-run.ts';

/** The tasks that a `for_each` would repeat for. */
async function openTasks(project: Project, run: WorkflowRun, { from }: ForEach) {
  const [list = from] = await new ProjectInspector(project, run, project.checkout).resolvePatterns([from]);
  const all = await parseMaskedTasks(readText(join(project.root, list)), list);
  const open = (await import('../project/repo/tasks/task-list.ts')).outermostOpenTasks(all);
  return { list, tasks: open.map(({ id, title }) => ({ id, title })) };
}

/** Checks the next `for_each` against its `max` in advance, while the current step may still edit the task list. */
export async function taskLimitProblems(project: Project, run: WorkflowRun): Promise<Problem[]> {
  const remaining = remainingSteps(run.workflow, run.state);
  const forEach = remaining.find(({ step: { each } }) => each && !getOwnProperty(run.state.tasks, each.id))?.step.each;
  const mayWrite = remaining[0]?.step.allow?.write.length !== 0;
  if (!forEach?.max || !mayWrite) return [];
  const { list, tasks } = await openTasks(project, run, forEach);
  if (tasks.length <= forEach.max) return [];
  const problem = `${list} has ${tasks.length} open tasks, and one run takes at most ${forEach.max}.`;
  return [{ problem, next: `write \`${list}\` with fewer, and leave the rest to another change` }];
}

/** Call it under the run's lock. The state is written last, so a crash here leaves the run at its previous step. */
export async function enterStep(project: Project, run: WorkflowRun, state: WorkflowState): Promise<void> {
  const { runs } = project.store;
  const branch = (await branchToAdopt(run, project.checkout)) ?? run.branch;
  const entered = { ...run, branch, included: undefined, state };
  const forEach = remainingSteps(run.workflow, state)[0]?.step.each;
  if (forEach && !getOwnProperty(state.tasks, forEach.id)) {
    const { tasks } = await openTasks(project, entered, forEach);
    entered.state = { ...state, tasks: { ...state.tasks, [forEach.id]: tasks } };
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
