import { resolve } from 'node:path';
import { BadInput } from '../../shared/errors.ts';
import { resolveRealPath, statOf } from '../../shared/files.ts';
import { terminalSafe } from '../../shared/text.ts';
import { assertOwnPid, commandClaimant } from '../../workflow/claims/claimant.ts';
import type { ClaimedTask } from '../../workflow/claims/claims.ts';
import type { AddCommand, CliContext } from './command.ts';
import { renderBoard, renderTaskStats } from './tasks-text.ts';

interface Options {
  json?: boolean;
  projectDir?: string;
  session?: string;
  pid?: string;
}

async function open({ workspace }: CliContext, options: Options) {
  const dir = resolveRealPath(resolve(workspace.caller.cwd, options.projectDir ?? '.'));
  if (!statOf(dir)?.isDirectory()) throw new BadInput(`${dir} is no folder.`);
  const project = await workspace.projectAt(dir);
  if (project.loadedPolicy.broken) throw new BadInput(project.loadedPolicy.broken.cause);
  const claimant = commandClaimant(workspace.caller.env, options);
  const [{ TaskClaims, requireBacklog }, { Backlog }] = await Promise.all([
    import('../../workflow/claims/claims.ts'),
    import('../../workflow/claims/backlog.ts'),
  ]);
  return {
    project,
    claimant,
    claims: new TaskClaims(project, claimant),
    backlog: () => requireBacklog(project),
    anyBacklog: () => Backlog.read(project),
  };
}

const line =
  (verb: string) =>
  ({ task, title, list, line }: ClaimedTask) =>
    `${verb} ${task} ${terminalSafe(title)} (${list}:${line})`;

export const addTasksCommand: AddCommand = (program, cli) => {
  const tasks = program.command('tasks').description('claim tasks, so that no two sessions work on one');
  const command = (usage: string, description: string) =>
    tasks
      .command(usage)
      .description(description)
      .option('--json', 'print JSON')
      .option('--project-dir <dir>', 'the project, if not the current folder')
      .option('--session <id>', 'who is asking, outside Claude Code')
      .option('--pid <pid>', 'the process whose end frees the claim, outside Claude Code');

  command('next', "claim the branch's task, else the first that is free").action(async (options: Options) => {
    const { claims, anyBacklog } = await open(cli, options);
    const backlog = await anyBacklog();
    const grant = backlog && (await claims.claimNext(backlog));
    if (grant) return cli.report(options, grant, line('Yours:'));
    cli.exitWith(1);
    cli.report(options, { task: null }, () =>
      backlog ? 'No task is free. `strut tasks status` shows why.' : 'There is no task list here.',
    );
  });

  command('claim <id>', 'claim one task').action(async (id: string, options: Options) => {
    const { claims, backlog } = await open(cli, options);
    cli.report(options, await claims.claim(await backlog(), id), line('Yours:'));
  });

  command('release [id]', 'give back a task, or all that you hold').action(
    async (id: string | undefined, options: Options) => {
      assertOwnPid(cli.workspace.caller.env, options);
      const { claims, backlog } = await open(cli, options);
      const list = id === undefined ? undefined : await backlog();
      const released = await claims.release(id, list?.list);
      if (id !== undefined && !released.length) list?.get(id);
      cli.report(options, { released }, () =>
        released.length ? `Released ${released.join(', ')}.` : 'There was no claim to release.',
      );
    },
  );

  command('done [id]', 'tick a task, by default yours, and free it').action(
    async (id: string | undefined, options: Options) => {
      assertOwnPid(cli.workspace.caller.env, options);
      const { claims, backlog } = await open(cli, options);
      cli.report(options, await claims.markDone(await backlog(), id), line('Done:'));
    },
  );

  command('status', 'show who holds what, and what is free').action(async (options: Options) => {
    const { project, claimant, backlog } = await open(cli, options);
    const { buildTaskBoard } = await import('../../workflow/claims/task-board.ts');
    cli.report(options, await buildTaskBoard(project, claimant, await backlog()), renderBoard);
  });

  command('stats', 'show contention, time per task and activity per session').action(async (options: Options) => {
    const { claimStats } = await import('../../workflow/claims/stats.ts');
    cli.report(options, await claimStats((await open(cli, options)).project), renderTaskStats);
  });
};
