import type { Project } from '../../project/project.ts';
import { InvalidTaskList, parseTaskList } from '../../project/repo/tasks/task-list.ts';
import { finding, inFile, type LineFinding } from './finding.ts';
import { readSpec } from './read-spec.ts';
import { readSpecFile, taskFileOf } from './spec-files.ts';
import { findUnfinishedText } from './unfinished-text.ts';

export type SpecLintResult = ReturnType<typeof lintSpec>;

/** A task may also depend on a part of the spec. */
const SPEC_ID = /^(?:REQ|AC|N?FR|SC|US)[-_]?\d/i;

function* checkTaskSyntax(text: string, file: string): Generator<LineFinding> {
  try {
    const tasks = parseTaskList(text, file);
    const ids = new Set(tasks.map(({ id }) => id));
    for (const { id, line, dependsOn } of tasks)
      for (const other of dependsOn.filter((it) => !ids.has(it) && !SPEC_ID.test(it)))
        yield finding(line, 'tasks', `${id} depends on ${other}, which is not in the list.`, 'correct the id');
  } catch (error) {
    if (!(error instanceof InvalidTaskList)) throw error;
    yield finding(error.line, 'tasks', error.problem, 'fix the list');
  }
}

/** Checks a spec and its task list, by the rules of the form that it is written in. */
export function lintSpec(project: Project, spec: string) {
  const { form, requirements, criteria, findings, checkTasks } = readSpec(project, spec);
  const list = taskFileOf(project, spec);
  if (list) {
    const tasks = readSpecFile(project, list);
    const inList = [
      ...checkTaskSyntax(tasks, list),
      ...(checkTasks?.(tasks) ?? []),
      ...findUnfinishedText(tasks, form),
    ];
    findings.push(...inFile(list, inList));
  }
  return { ok: !findings.length, spec, form, requirements: requirements.length, criteria: criteria.length, findings };
}
