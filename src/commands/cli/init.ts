import { Option } from 'commander';
import { builtInGates } from '../../../modules/index.ts';
import { terminalSafe } from '../../shared/text.ts';
import type { InitOptions } from '../init/init.ts';
import type { InitAction, InitResult } from '../init/plan.ts';
import type { AddCommand } from './command.ts';

const DONE: Record<InitAction, string> = { create: 'created', extend: 'added to', keep: 'kept', skip: 'skipped' };
const PLANNED: Record<InitAction, string> = { create: 'create', extend: 'add to', keep: 'keep', skip: 'skip' };

function render({ root, dryRun, files }: InitResult): string {
  const changed = dryRun ? [] : files.filter(({ action }) => action === 'create' || action === 'extend');
  return [
    dryRun ? `In ${root}, strut would:` : `In ${root}:`,
    ...files.flatMap(({ path, purpose, action, adds = [] }) => [
      `  ${(dryRun ? PLANNED : DONE)[action].padEnd(8)} ${path} (${purpose})`,
      ...adds.map((line) => `             + ${terminalSafe(line)}`),
    ]),
    ...files.flatMap(({ todo }) => (todo ? terminalSafe(todo) : [])),
    changed.some(({ local }) => !local) ? 'Commit the new files.' : changed.length ? 'Done.' : 'Nothing changed.',
  ].join('\n');
}

const renderRemoval = ({ dryRun, removed }: { dryRun: boolean; removed: string[] }): string =>
  removed.length
    ? `${dryRun ? 'Would take' : 'Took'} strut out of ${removed.join(', ')}.`
    : 'strut has no git hooks here. Nothing changed.';

export const addInitCommand: AddCommand = (program, { workspace, report }) =>
  program
    .command('init')
    .description('write a commented .strut.yml and a CI secret scan; overwrites nothing')
    .option('--kit', 'also add agent instructions, rules, templates, permissions and a .gitignore block')
    .option('--git-hooks', 'also judge each commit and push in this clone, beside any hooks that it has')
    .addOption(new Option('--remove-git-hooks', 'only take those hooks out again').conflicts(['gitHooks', 'kit']))
    .option('--dry-run', 'show what would change, and write nothing')
    .option('--json', 'print JSON')
    .action(async (options: InitOptions & { json?: boolean; removeGitHooks?: boolean }) => {
      if (options.removeGitHooks) {
        const { removeGitHooks } = await import('../init/git-hooks/git-hooks.ts');
        return report(options, await removeGitHooks(await workspace.currentProject(), options.dryRun), renderRemoval);
      }
      const { initProject } = await import('../init/init.ts');
      report(options, await initProject(await workspace.currentProject(), builtInGates, options), render);
    });
