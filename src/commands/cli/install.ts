import type { AddCommand } from './command.ts';
import { runDoctor } from './doctor.ts';

export const addInstallCommand: AddCommand = (program, cli) =>
  program
    .command('install')
    .description("copy strut into Claude Code's folder and register its hooks")
    .option('--check', 'verify the install instead, as `strut doctor` does')
    .option('--plugin <version>', 'install only the runtime for that plugin version; the plugin runs this itself')
    .action(async ({ check, plugin }: { check?: boolean; plugin?: string }) => {
      if (check) return runDoctor(cli, {});
      const { env } = cli.workspace.caller;
      const { install, installForPlugin } = await import('../install/install.ts');
      cli.print((await (plugin ? installForPlugin(env, plugin) : install(env))).join('\n'));
    });
