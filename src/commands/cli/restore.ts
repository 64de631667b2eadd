import { sample } from '../../shared/text.ts';
import { type RestoreResult, restore } from '../../workflow/restore.ts';
import type { AddCommand } from './command.ts';

const MAX_NAMED = 20;

function render({ to, restored, removed, unstaged, copy }: RestoreResult): string {
  const lines = [
    restored.length > 0 && `Put back as at the start of ${to}: ${sample(restored, MAX_NAMED)}`,
    removed.length > 0 && `Removed, as new since the start of ${to}: ${sample(removed, MAX_NAMED)}`,
    unstaged.length > 0 && `Unstaged: ${sample(unstaged, MAX_NAMED)}`,
    copy && `A copy of what was there is in ${copy}`,
  ];
  return lines.filter(Boolean).join('\n') || `Nothing there has changed since the start of ${to}.`;
}

export const addRestoreCommand: AddCommand = (program, { workspace, report }) =>
  program
    .command('restore')
    .description('save a copy, then put back what the workflow step or the branch started with')
    .argument('<path...>', 'files or folders')
    .option('--json', 'print JSON')
    .action(async (paths: string[], options: { json?: boolean }) => {
      report(options, await restore(workspace, paths), (all) => all.map(render).join('\n'));
    });
