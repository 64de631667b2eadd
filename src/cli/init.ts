import { modules } from '../../modules/index.ts';
import { inert } from '../base/text.ts';
import type { Action, Initialised, InitOptions } from '../init/init.ts';
import type { AddCommand } from './command.ts';

const DONE: Record<Action, string> = { create: 'created', extend: 'added to', keep: 'kept', skip: 'skipped' };
const PLANNED: Record<Action, string> = { create: 'create', extend: 'add to', keep: 'keep', skip: 'skip' };

function render({ root, dryRun, files }: Initialised): string {
  const changes = files.some(({ action }) => action === 'create' || action === 'extend');
  return [
    dryRun ? `In ${root}, strut would:` : `In ${root}:`,
    ...files.flatMap(({ path, purpose, action, adds = [] }) => [
      `  ${(dryRun ? PLANNED : DONE)[action].padEnd(8)} ${path} (${purpose})`,
      ...adds.map((line) => `             + ${inert(line)}`),
    ]),
    ...files.flatMap(({ todo }) => (todo ? inert(todo) : [])),
    changes && !dryRun ? 'Commit the new files.' : 'Nothing changed.',
  ].join('\n');
}

export const addInit: AddCommand = (program, { workspace, report }) =>
  program
    .command('init')
    .description('write a commented .strut.yml and a CI secret scan; overwrites nothing')
    .option('--kit', 'also add agent instructions, rules, templates, permissions and a .gitignore block')
    .option('--dry-run', 'show what would change, and write nothing')
    .option('--json', 'print JSON')
    .action(async (options: InitOptions & { json?: boolean }) => {
      const { initProject } = await import('../init/init.ts');
      report(options, await initProject(await workspace.here(), modules, options), render);
    });
