import { join } from 'node:path';
import type { Project } from '../../project/project.ts';
import { branchTasks, parseMaskedTasks, type TaskList, taskOfBranch } from '../../project/repo/tasks/branch-tasks.ts';
import { parseTaskList, type Task } from '../../project/repo/tasks/task-list.ts';
import { didYouMean } from '../../shared/did-you-mean.ts';
import { BadInput } from '../../shared/errors.ts';
import { readText, statOf } from '../../shared/files.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import { findDoneElsewhere } from './done-elsewhere.ts';

/** File timestamps come from a coarser clock than `Date.now()`, and can be behind it by this much. */
const FILE_CLOCK_LAG_MS = 20;

/** A snapshot of a task list: which tasks are done, and which could be started. It knows nothing of claims. */
export class Backlog {
  readonly list: string;
  readonly tasks: Task[];
  readonly #byId: Map<string, Task>;
  readonly #children = new Map<string, Task[]>();

  private constructor(
    private readonly root: string,
    { path, tasks }: TaskList,
    readonly readAt: number,
    /** For each task that is open here but done elsewhere, the branch, worktree or machine that did it. */
    readonly doneElsewhere: Map<string, string>,
    readonly branch: string | undefined,
  ) {
    this.list = path;
    this.tasks = tasks;
    this.#byId = new Map(tasks.map((task) => [task.id.toUpperCase(), task]));
    for (const task of tasks) if (task.parent) getOrCompute(this.#children, task.parent, () => []).push(task);
  }

  static async read({ checkout, root, policy, workspace }: Project): Promise<Backlog | undefined> {
    const readAt = Date.now();
    if (!checkout) {
      const tasksIn = (path: string) => parseMaskedTasks(readText(join(root, path)), path);
      const lists = await Promise.all(policy.tasks.files.map(async (path) => ({ path, tasks: await tasksIn(path) })));
      const found = lists.find(({ tasks }) => tasks.length);
      return found && new Backlog(root, found, readAt, new Map(), undefined);
    }
    const found = await branchTasks(checkout);
    if (!found) return undefined;
    const open = new Set(found.tasks.flatMap(({ id, state }) => (state === 'done' ? [] : [id])));
    const elsewhere = await findDoneElsewhere(checkout.worktree, found.path, open, workspace);
    return new Backlog(root, found, readAt, elsewhere, (await checkout.head()).branch);
  }

  find(id: string): Task | undefined {
    return this.#byId.get(id.toUpperCase());
  }

  get(id: string): Task {
    const task = this.find(id);
    if (task) return task;
    const ids = this.tasks.slice(0, 1000).map((it) => it.id);
    throw new BadInput(`${this.list} has no task ${id}.${didYouMean(id, ids)}`);
  }

  /** The task that the branch is named after. */
  get branchTask(): Task | undefined {
    return taskOfBranch(this.branch, this.tasks);
  }

  isDone(task: Task): boolean {
    return this.doneElsewhere.has(task.id) || task.state === 'done';
  }

  /**
   * Whether the file has the task ticked by now: by hand, or by a process that was killed before it ended its claim.
   */
  wasCompletedSinceRead({ id }: Task): boolean {
    const file = join(this.root, this.list);
    if ((statOf(file)?.ctimeMs ?? 0) < this.readAt - FILE_CLOCK_LAG_MS) return false;
    return parseTaskList(readText(file) ?? '', this.list).some((task) => task.id === id && task.state === 'done');
  }

  /**
   * The unfinished tasks that must be done first: its dependencies, those of its parents, and its required subtasks.
   */
  blockersOf(task: Task): string[] {
    const unfinished = (id: string): string[] => {
      const needed = this.find(id);
      if (!needed || !this.isDone(needed)) return [id];
      return this.#requiredSubtasks(needed).flatMap(unfinished);
    };
    return [...this.#dependencies(task), ...this.#requiredSubtasks(task)]
      .flatMap(unfinished)
      .filter((id) => id !== task.id);
  }

  /** Tasks that can start, best first. Those that depend on unmerged work come later, and optional ones last. */
  readyTasks(): Task[] {
    const rank = (task: Task) =>
      Number(task.optional) * 2 + Number(this.#dependencies(task).some((id) => this.doneElsewhere.has(id)));
    const ready = this.tasks.filter((it) => it.state === 'open' && !this.isDone(it) && !this.blockersOf(it).length);
    return [0, 1, 2, 3].flatMap((level) => ready.filter((task) => rank(task) === level));
  }

  #requiredSubtasks({ id }: Task): string[] {
    return (this.#children.get(id) ?? []).filter(({ optional }) => !optional).map((subtask) => subtask.id);
  }

  #dependencies(task: Task): string[] {
    const inherited = this.#ancestors(task).flatMap(({ id, dependsOn }) =>
      dependsOn.filter((it) => this.find(it)?.parent !== id),
    );
    return [...task.dependsOn, ...inherited];
  }

  #ancestors({ parent }: Task): Task[] {
    const above = parent && this.find(parent);
    return above ? [above, ...this.#ancestors(above)] : [];
  }
}
