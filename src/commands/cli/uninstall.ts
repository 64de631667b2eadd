import { assertHuman } from '../../shared/caller.ts';
import type { AddCommand } from './command.ts';

export const addUninstallCommand: AddCommand = (program, { workspace, print }) =>
  program
    .command('uninstall')
    .description('remove strut and its hooks (human-only)')
    .option('--purge', 'also delete the audit log, the database, and your global policy and workflows')
    .action(async (options: { purge?: boolean }) => {
      const { env } = workspace.caller;
      assertHuman(env, 'strut uninstall');
      const { uninstall } = await import('../install/install.ts');
      print((await uninstall(env, options)).join('\n'));
    });
