import { modules } from '../../modules/index.ts';
import type { Initialised } from '../init/init.ts';
import type { AddCommand } from './command.ts';

const render = ({ root, files }: Initialised): string =>
  [
    `In ${root}:`,
    ...files.map(({ path, purpose, created }) => `  ${created ? 'created' : 'kept   '}  ${path} (${purpose})`),
    ...files.flatMap(({ todo }) => todo ?? []),
    files.some(({ created }) => created) ? 'Commit the new files.' : 'Nothing changed.',
  ].join('\n');

export const addInit: AddCommand = (program, { workspace, report }) =>
  program
    .command('init')
    .description('write a commented .strut.yml and a CI secret scan; overwrites nothing')
    .option('--json', 'print JSON')
    .action(async (options: { json?: boolean }) => {
      const { initProject } = await import('../init/init.ts');
      report(options, await initProject(await workspace.here(), modules), render);
    });
