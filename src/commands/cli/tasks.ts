import { resolve } from 'node:path';
import { BadInput } from '../../shared/errors.ts';
import { resolveRealPath, statOf } from '../../shared/files.ts';
import { terminalSafe } from '../../shared/text.ts';
import { Backlog } from '../../workflow/claims/backlog.ts';
import { assertOwnPid, commandClaimant } from '../../workflow/claims/claimant.ts';
import { type ClaimedTask, requireBacklog, TaskClaims } from '../../workflow/claims/claims.ts';
import { type AddCommand, jsonCommand } from './command.ts';
import { renderBoard, renderTaskStats } from './tasks-text.ts';

interface Options {
  projectDir?: string;
  session?: string;
  pid?: string;
}

const taskLine = ({ task, title, list, line }: ClaimedTask) => `${task} ${terminalSafe(title)} (${list}:${line})`;

export const addTasksCommand: AddCommand = (program, { workspace, report, exitWith }) => {
  const tasks = program.command('tasks').description('claim tasks, so that no two sessions work on one');
  const command = (usage: string, description: string) =>
    jsonCommand(tasks, usage, description)
      .option('--project-dir <dir>', 'the project, if not the current folder')
      .option('--session <id>', 'who is asking, outside Claude Code')
      .option('--pid <pid>', 'release the claim when this process ends, outside Claude Code');

  async function open(options: Options) {
    const dir = resolveRealPath(resolve(workspace.caller.cwd, options.projectDir ?? '.'));
    if (!statOf(dir)?.isDirectory()) throw new BadInput(`${dir} is not a folder.`);
    const project = await workspace.projectAt(dir);
    if (project.loadedPolicy.broken) throw new BadInput(project.loadedPolicy.broken.cause);
    const claimant = commandClaimant(workspace.caller.env, options);
    return { project, claimant, claims: new TaskClaims(project, claimant) };
  }

  command('next', "claim the branch's task, or else the first that is free").action(async (options: Options) => {
    const { project, claims } = await open(options);
    const backlog = await Backlog.read(project);
    const claimed = backlog && (await claims.claimNext(backlog));
    if (claimed) return report(claimed, () => `Yours: ${taskLine(claimed)}`);
    const reason = backlog ? 'No task is free. `strut tasks status` shows why.' : 'There is no task list here.';
    report({ task: null }, () => reason);
    exitWith(1);
  });

  command('claim <id>', 'claim one task').action(async (id: string, options: Options) => {
    const { project, claims } = await open(options);
    report(await claims.claim(await requireBacklog(project), id), (task) => `Yours: ${taskLine(task)}`);
  });

  command('release [id]', 'give back a task, or all that you hold').action(async (id: string | undefined, options) => {
    assertOwnPid(workspace.caller.env, options);
    const { project, claims } = await open(options);
    const backlog = id === undefined ? undefined : await requireBacklog(project);
    const released = await claims.release(id, backlog?.list);
    if (id !== undefined && !released.length) backlog?.get(id); // Throws if there is no such task.
    const outcome = released.length ? `Released ${released.join(', ')}.` : 'There was no claim to release.';
    report({ released }, () => outcome);
  });

  command('done [id]', 'mark a task done, by default yours').action(async (id: string | undefined, options) => {
    assertOwnPid(workspace.caller.env, options);
    const { project, claims } = await open(options);
    report(await claims.markDone(await requireBacklog(project), id), (task) => `Done: ${taskLine(task)}`);
  });

  command('status', 'show who holds what, and what is free').action(async (options: Options) => {
    const { project, claimant } = await open(options);
    const { buildTaskBoard } = await import('../../workflow/claims/task-board.ts');
    report(await buildTaskBoard(project, claimant, await requireBacklog(project)), renderBoard);
  });

  command('stats', 'show contention, time per task and activity per session').action(async (options: Options) => {
    const { claimStats } = await import('../../workflow/claims/stats.ts');
    report(await claimStats((await open(options)).project), renderTaskStats);
  });
};
