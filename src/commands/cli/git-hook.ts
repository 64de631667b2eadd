import { Argument } from 'commander';
import { builtInGates } from '../../../modules/index.ts';
import { GIT_HOOKS } from '../init/git-hooks/script.ts';
import type { AddCommand } from './command.ts';

export const addGitHookCommand: AddCommand = (program, { workspace, terminal, exitWith }) =>
  program
    .command('git-hook')
    .description('check a commit or a push; the hooks of `strut init --git-hooks` call this')
    .addArgument(new Argument('<hook>', 'the hook that git is running').choices(GIT_HOOKS))
    .argument('[arguments...]', "git's arguments to it")
    .action(async (hook: string, [remote = 'origin']: string[]) => {
      const push = hook === 'pre-push' ? { remote, input: await terminal.readInput() } : undefined;
      const { checkCommitOrPush } = await import('../ci/git-hook.ts');
      const { refused, text } = await checkCommitOrPush(workspace.caller, builtInGates, push);
      if (text) terminal.stderr.write(`${text}\n`);
      if (refused) exitWith(1);
    });
