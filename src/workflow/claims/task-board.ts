import type { Project } from '../../project/project.ts';
import type { Task } from '../../project/repo/tasks/task-list.ts';
import type { Backlog } from './backlog.ts';
import { describeTab, hasLapsed } from './claim-store.ts';
import { ClaimTransaction } from './claim-transaction.ts';
import type { Claimant } from './claimant.ts';

export interface TaskBoardRow {
  task: string;
  title: string;
  /** `started`: the list marks it as in progress, but nobody holds a claim on it. */
  state: 'held' | 'free' | 'waiting' | 'started' | 'done';
  /** For `held`. */
  holder?: string;
  session?: string;
  mine?: boolean;
  idleMs?: number;
  /** For `waiting`. */
  waitsFor?: string[];
  /** For a task that is done, but not merged here. */
  doneIn?: string;
}

export type TaskBoard = Awaited<ReturnType<typeof buildTaskBoard>>;

/** The state of each task in the list, as `claimant` sees it. */
export async function buildTaskBoard(project: Project, claimant: Claimant, backlog: Backlog) {
  const transaction = new ClaimTransaction(project, claimant);
  const remote = await transaction.syncWithFleet(backlog);
  const { me, open } = await transaction.run((_, me, open) => ({ me, open }));
  const live = open.filter((claim) => claim.list === backlog.list && !hasLapsed(claim, project));
  const claims = new Map(live.map((claim) => [claim.id, claim]));

  function stateOf(task: Task): Omit<TaskBoardRow, 'task' | 'title'> {
    if (backlog.isDone(task))
      return { state: 'done', doneIn: task.state === 'done' ? undefined : backlog.doneElsewhere.get(task.id) };
    const claim = claims.get(task.id);
    if (claim) {
      const { session, tab, activeAt } = claim;
      const idleMs = Date.now() - activeAt;
      return { state: 'held', holder: describeTab(claim), session, mine: tab === me.tab, idleMs };
    }
    if (remote.has(task.id)) return { state: 'held', holder: remote.get(task.id)?.holder };
    const waitsFor = backlog.blockersOf(task);
    if (waitsFor.length) return { state: 'waiting', waitsFor };
    return { state: task.state === 'started' ? 'started' : 'free' };
  }
  const tasks = backlog.tasks.map((task): TaskBoardRow => ({ task: task.id, title: task.title, ...stateOf(task) }));
  return { list: backlog.list, tasks };
}
