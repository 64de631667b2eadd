import { Refused } from '../base/errors.ts';
import { describe } from '../base/problem.ts';
import type { AddCommand } from './command.ts';

export const addInstall: AddCommand = (program, { workspace, print }) => {
  program
    .command('install')
    .description("copy strut into Claude Code's folder and register its hooks")
    .option('--check', 'verify the install instead')
    .option('--plugin <version>', 'only the runtime, for that version of the plugin, which runs this itself')
    .action(async ({ check, plugin }: { check?: boolean; plugin?: string }) => {
      const { env } = workspace.caller;
      if (!check) {
        const { install, installForPlugin } = await import('../install/install.ts');
        return print((await (plugin ? installForPlugin(env, plugin) : install(env))).join('\n'));
      }
      const { checkInstall } = await import('../install/check.ts');
      const problems = checkInstall(env);
      if (problems.length) throw new Refused(problems.map(describe).join('\n'));
      print('strut is installed: its hooks are registered, its files are intact, SQLite loads and the hook answers.');
    });
};
