// What a spec's tasks say about the kind of its change.
import type { Project } from '../../project/project.ts';
import { type TaskKind, taskKind } from '../../project/repo/tasks/task-kind.ts';
import { InvalidTaskList, parseTaskList } from '../../project/repo/tasks/task-list.ts';
import type { Problem } from '../../shared/problem.ts';
import { specIdsIn } from './ids.ts';
import { readSpecFile, taskFileOf } from './spec-files.ts';

/** Empty if the list cannot be read, which the spec's lint reports. */
function tasksOf(project: Project, document: string): { id: string; kind: TaskKind; covers: string[] }[] {
  const list = taskFileOf(project, document);
  try {
    const tasks = list ? parseTaskList(readSpecFile(project, list), list) : [];
    return tasks.map(({ id, title }) => ({ id, kind: taskKind(title), covers: specIdsIn(title) }));
  } catch (error) {
    if (error instanceof InvalidTaskList) return [];
    throw error;
  }
}

export function isRefactoringSpec(project: Project, document: string): boolean {
  const kinds = tasksOf(project, document).map(({ kind }) => kind);
  return kinds.includes('refactor') && !kinds.includes('behaviour');
}

/** The gates let source change only on a branch that adds no behaviour, or that already has a new test. */
export function misplacedRefactoring(project: Project, document: string): Problem[] {
  const tasks = tasksOf(project, document);
  const first = tasks.find(({ kind }) => kind === 'refactor' || kind === 'behaviour');
  if (first?.kind !== 'refactor' || !tasks.some(({ kind }) => kind === 'behaviour')) return [];
  const problem = `Task ${first.id} is a refactoring, and comes before the first task that adds behaviour.`;
  return [{ problem, next: 'make it part of that task, or move it after it' }];
}

/** Whether only tasks that write no test cover a criterion. A task that names no criterion covers them all. */
export function coveredWithoutTests(project: Project, document: string): (id: string) => boolean {
  const tasks = tasksOf(project, document);
  return (id) => {
    const named = tasks.filter(({ covers }) => covers.includes(id));
    const covering = named.length ? named : tasks;
    return covering.length > 0 && covering.every(({ kind }) => kind === 'docs' || kind === 'refactor');
  };
}
