import { posix } from 'node:path';
import { maskDetectedSecrets } from '../../../shared/secrets/mask.ts';
import { type Checkout, perCheckout } from '../checkout.ts';
import { branchSpecFolder } from '../specs/spec-finder.ts';
import type { Task } from './task-list.ts';

export interface TaskList {
  /** From the repository root. Ids repeat across files, so a task is this path plus its id. */
  path: string;
  tasks: Task[];
}

type TaskId = Pick<Task, 'id' | 'hasExplicitId'>;

/** The first list with tasks in it: one in the branch's spec, else the project's. Throws `BadInput` for an invalid list. */
export const branchTasks = perCheckout(async (checkout): Promise<TaskList | undefined> => {
  const { in_spec, files } = checkout.policy.tasks;
  const specFolder = await branchSpecFolder(checkout);
  for (const wanted of [...in_spec.map((name) => posix.join(specFolder, name)), ...files]) {
    const path = await withActualCase(checkout, posix.normalize(wanted));
    const tasks = await parseMaskedTasks(await checkout.read(path), path);
    if (tasks.length) return { path, tasks };
  }
  return undefined;
});

/** A list's tasks, with secrets masked, because titles are copied into messages, runs, commits and reports. */
export async function parseMaskedTasks(text: string | undefined, path: string): Promise<Task[]> {
  const tasks = text ? (await import('./task-list.ts')).parseTaskList(text, path) : [];
  const titles = tasks.map(({ title }) => title).join('\n');
  if ((await maskDetectedSecrets(titles)) === titles) return tasks;
  return Promise.all(tasks.map(async (task) => ({ ...task, title: await maskDetectedSecrets(task.title) })));
}

/** The path with the file's name in the letter case that it has on disk. */
async function withActualCase(checkout: Checkout, path: string): Promise<string> {
  const { dir, base } = posix.parse(path);
  const names = await checkout.list(dir);
  const actual = names.includes(base) ? base : names.find((name) => name.toLowerCase() === base.toLowerCase());
  return posix.join(dir, actual ?? base);
}

/** The tasks whose explicit id appears in `text` as a whole word: T1 is not in T10, nor 1.1 in 1.1.2. */
export function tasksMentionedIn<T extends TaskId>(text: string, tasks: readonly T[]): T[] {
  const words = text.toUpperCase().match(/[\p{L}\p{N}]+(?:\.\d+[A-Z]?)*/gu) ?? [];
  const joined = words.flatMap((word, at) =>
    [2, 3].map((count) => [word, ...words.slice(at + 1, at + count)].join('-')),
  );
  const present = new Set([...words, ...joined]);
  return tasks.filter(({ id, hasExplicitId }) => hasExplicitId && present.has(id.toUpperCase().replaceAll('_', '-')));
}

/** The task that a branch is named after. A bare number in a branch's name is a spec's or a ticket's, not a task's. */
export const taskOfBranch = <T extends TaskId>(branch: string | undefined, tasks: readonly T[]): T | undefined =>
  tasksMentionedIn(branch ?? '', tasks).find(({ id }) => /^\D/.test(id));
