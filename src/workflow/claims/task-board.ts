import type { Project } from '../../project/project.ts';
import type { Task } from '../../project/repo/tasks/task-list.ts';
import type { Backlog } from './backlog.ts';
import { ClaimTransaction, describeTab, lapseCutoff } from './claim-transaction.ts';
import type { Claimant } from './claimant.ts';

export interface TaskBoardRow {
  task: string;
  title: string;
  /** `started` is marked so in the list, by someone who holds no claim. */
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

export interface TaskBoard {
  list: string;
  tasks: TaskBoardRow[];
}

export async function buildTaskBoard(project: Project, claimant: Claimant, backlog: Backlog): Promise<TaskBoard> {
  const desk = new ClaimTransaction(project, claimant);
  const remote = await (await desk.leaseBackend())?.heldOrDone(backlog.list);
  for (const [id, { done, holder }] of remote ?? []) if (done) backlog.doneElsewhere.set(id, holder);
  const { me, open } = await desk.run((_, me, open) => ({ me, open }));
  const live = open.filter(({ list, activeAt }) => list === backlog.list && activeAt >= lapseCutoff(project));
  const claims = new Map(live.map((claim) => [claim.id, claim]));

  function standing(task: Task): Omit<TaskBoardRow, 'task' | 'title'> {
    if (backlog.isDone(task))
      return { state: 'done', doneIn: task.state === 'done' ? undefined : backlog.doneElsewhere.get(task.id) };
    const claim = claims.get(task.id);
    if (claim) {
      return {
        state: 'held',
        holder: describeTab(claim),
        session: claim.session,
        mine: claim.tab === me.tab,
        idleMs: Date.now() - claim.activeAt,
      };
    }
    if (remote?.has(task.id)) return { state: 'held', holder: remote.get(task.id)?.holder };
    const waitsFor = backlog.blockersOf(task);
    if (waitsFor.length) return { state: 'waiting', waitsFor };
    return { state: task.state === 'started' ? 'started' : 'free' };
  }
  return {
    list: backlog.list,
    tasks: backlog.tasks.map((task) => ({ task: task.id, title: task.title, ...standing(task) })),
  };
}
