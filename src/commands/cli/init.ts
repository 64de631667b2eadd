import { Option } from 'commander';
import { builtInGates } from '../../../modules/index.ts';
import { terminalSafe } from '../../shared/text.ts';
import type { InitOptions } from '../init/init.ts';
import type { InitAction, InitResult } from '../init/plan.ts';
import { type AddCommand, jsonCommand } from './command.ts';

const DONE_VERBS: Record<InitAction, string> = { create: 'created', extend: 'added to', keep: 'kept', skip: 'skipped' };
const PLAN_VERBS: Record<InitAction, string> = { create: 'create', extend: 'add to', keep: 'keep', skip: 'skip' };

function render({ root, dryRun, files }: InitResult): string {
  const changed = dryRun ? [] : files.filter(({ action }) => action === 'create' || action === 'extend');
  return [
    dryRun ? `In ${root}, strut would:` : `In ${root}:`,
    ...files.flatMap(({ path, purpose, action, adds = [] }) => [
      `  ${(dryRun ? PLAN_VERBS : DONE_VERBS)[action].padEnd(8)} ${path} (${purpose})`,
      ...adds.map((line) => `             + ${terminalSafe(line)}`),
    ]),
    ...files.flatMap(({ todo }) => (todo ? terminalSafe(todo) : [])),
    changed.some(({ local }) => !local) ? 'Commit the new files.' : changed.length ? 'Done.' : 'Nothing changed.',
  ].join('\n');
}

const renderRemoval = ({ dryRun, removed }: { dryRun: boolean; removed: string[] }): string =>
  removed.length
    ? `${dryRun ? 'Would remove' : 'Removed'} strut from ${removed.join(', ')}.`
    : 'strut has no git hooks here. Nothing changed.';

export const addInitCommand: AddCommand = (program, { workspace, report }) =>
  jsonCommand(program, 'init', 'write a commented .strut.yml and a CI secret scan; overwrites nothing')
    .option('--kit', 'also add agent instructions, rules, templates, permissions and a .gitignore block')
    .option('--git-hooks', 'also check each commit and push in this clone, alongside its existing hooks')
    .addOption(new Option('--remove-git-hooks', 'only remove those hooks').conflicts(['gitHooks', 'kit']))
    .option('--dry-run', 'show what would change, and write nothing')
    .action(async (options: InitOptions & { removeGitHooks?: boolean }) => {
      if (options.removeGitHooks) {
        const { removeGitHooks } = await import('../init/git-hooks/git-hooks.ts');
        return report(await removeGitHooks(await workspace.currentProject(), options.dryRun), renderRemoval);
      }
      const { initProject } = await import('../init/init.ts');
      report(await initProject(await workspace.currentProject(), builtInGates, options), render);
    });
