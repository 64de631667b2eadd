import { join } from 'node:path';
import type { Project } from '../../project/project.ts';
import { branchTasks, parseMaskedTasks, type TaskList, taskOfBranch } from '../../project/repo/tasks/branch-tasks.ts';
import { parseTaskList, type Task } from '../../project/repo/tasks/task-list.ts';
import { didYouMean } from '../../shared/did-you-mean.ts';
import { BadInput } from '../../shared/errors.ts';
import { readText, statOf } from '../../shared/files.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import { findDoneElsewhere } from './done-elsewhere.ts';

const FILE_CLOCK_LAG_MS = 20;

/** A task list as it was at one moment: what is done, and what could be started. It knows nothing of claims. */
export class Backlog {
  readonly list: string;
  readonly tasks: Task[];
  readonly #byId: Map<string, Task>;
  readonly #children = new Map<string, Task[]>();

  private constructor(
    private readonly root: string,
    { path, tasks }: TaskList,
    readonly readAt: number,
    /** Where each task that is open here has been done. */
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
      const lists = await Promise.all(
        policy.tasks.files.map(async (path) => ({
          path,
          tasks: await parseMaskedTasks(readText(join(root, path)), path),
        })),
      );
      const found = lists.find(({ tasks }) => tasks.length);
      return found && new Backlog(root, found, readAt, new Map(), undefined);
    }
    const found = await branchTasks(checkout);
    if (!found) return undefined;
    const open = new Set(found.tasks.flatMap(({ id, state }) => (state === 'done' ? [] : [id])));
    const elsewhere = await findDoneElsewhere(checkout.worktree, found.path, open, (path) =>
      workspace.worktreeAt(path),
    );
    return new Backlog(root, found, readAt, elsewhere, (await checkout.head()).branch);
  }

  find(id: string): Task | undefined {
    return this.#byId.get(id.toUpperCase());
  }

  get(id: string): Task {
    const task = this.find(id);
    if (task) return task;
    throw new BadInput(
      `${this.list} has no task ${id}.${didYouMean(
        id,
        this.tasks.slice(0, 1000).map((it) => it.id),
      )}`,
    );
  }

  /** The one that the branch is named after. */
  get branchTask(): Task | undefined {
    return taskOfBranch(this.branch, this.tasks);
  }

  isDone(task: Task): boolean {
    return (
      task.state === 'done' ||
      this.doneElsewhere.has(task.id) ||
      this.#ancestors(task).some(({ state }) => state === 'done')
    );
  }

  /** Someone ticked it after the list was read: by hand, or just before being killed. */
  wasCompletedSinceRead({ id }: Task): boolean {
    const file = join(this.root, this.list);
    if ((statOf(file)?.ctimeMs ?? 0) < this.readAt - FILE_CLOCK_LAG_MS) return false;
    return parseTaskList(readText(file) ?? '', this.list).some((task) => task.id === id && task.state === 'done');
  }

  /** The ids that must be done first: its own dependencies, its parents', and its parts. */
  blockersOf(task: Task): string[] {
    const parts = (this.#children.get(task.id) ?? []).filter(({ optional }) => !optional).map(({ id }) => id);
    return [...this.#dependencies(task), ...parts].filter((id) => {
      const needed = this.find(id);
      return !needed || !this.isDone(needed);
    });
  }

  /** In the order to hand them out: the optional last, and before them those that need work that is not merged yet. */
  readyTasks(): Task[] {
    const rank = (task: Task) =>
      Number(task.optional) * 2 + Number(this.#dependencies(task).some((id) => this.doneElsewhere.has(id)));
    const ready = this.tasks.filter(
      (task) => task.state === 'open' && !this.isDone(task) && !this.blockersOf(task).length,
    );
    return [0, 1, 2, 3].flatMap((level) => ready.filter((task) => rank(task) === level));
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
