import { resolve } from 'node:path';
import { BadInput } from '../base/errors.ts';
import { realLocation, statOf } from '../base/files.ts';
import { inert } from '../base/text.ts';
import { assertOwnName, commandClaimant } from '../claims/claimant.ts';
import type { Grant } from '../claims/claims.ts';
import type { AddCommand, Cli } from './command.ts';
import { renderBoard, renderStats } from './tasks-text.ts';

interface Options {
  json?: boolean;
  projectDir?: string;
  session?: string;
  pid?: string;
}

async function open({ workspace }: Cli, options: Options) {
  const dir = realLocation(resolve(workspace.caller.cwd, options.projectDir ?? '.'));
  if (!statOf(dir)?.isDirectory()) throw new BadInput(`${dir} is no folder.`);
  const project = await workspace.projectAt(dir);
  if (project.loaded.broken) throw new BadInput(project.loaded.broken.cause);
  const claimant = commandClaimant(workspace.caller.env, options);
  const [{ Claims, requireBacklog }, { Backlog }] = await Promise.all([
    import('../claims/claims.ts'),
    import('../claims/backlog.ts'),
  ]);
  return {
    project,
    claimant,
    claims: new Claims(project, claimant),
    backlog: () => requireBacklog(project),
    anyBacklog: () => Backlog.read(project),
  };
}

const line =
  (verb: string) =>
  ({ task, title, list, line }: Grant) =>
    `${verb} ${task} ${inert(title)} (${list}:${line})`;

export const addTasks: AddCommand = (program, cli) => {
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
    const grant = backlog && (await claims.next(backlog));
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
      assertOwnName(cli.workspace.caller.env, options);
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
      assertOwnName(cli.workspace.caller.env, options);
      const { claims, backlog } = await open(cli, options);
      cli.report(options, await claims.done(await backlog(), id), line('Done:'));
    },
  );

  command('status', 'show who holds what, and what is free').action(async (options: Options) => {
    const { project, claimant, backlog } = await open(cli, options);
    const { boardOf } = await import('../claims/board.ts');
    cli.report(options, await boardOf(project, claimant, await backlog()), renderBoard);
  });

  command('stats', 'show contention, time per task and activity per session').action(async (options: Options) => {
    const { statsOf } = await import('../claims/stats.ts');
    cli.report(options, await statsOf((await open(cli, options)).project), renderStats);
  });
};
