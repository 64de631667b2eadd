import { sample } from '../../shared/text.ts';
import { type RestoreResult, restore } from '../../workflow/restore.ts';
import { type AddCommand, jsonCommand } from './command.ts';

const MAX_NAMED = 20;

function render({ to, restored, removed, unstaged, copy, undo }: RestoreResult): string {
  const lines = [
    restored.length > 0 && `Restored to the start of ${to}: ${sample(restored, MAX_NAMED)}`,
    removed.length > 0 && `Removed, because they were added after the start of ${to}: ${sample(removed, MAX_NAMED)}`,
    unstaged.length > 0 && `Unstaged: ${sample(unstaged, MAX_NAMED)}`,
    copy && `\`strut undo ${undo}\` takes this back. A copy of what was there is in ${copy}`,
  ];
  return lines.filter(Boolean).join('\n') || `Nothing there has changed since the start of ${to}.`;
}

export const addRestoreCommand: AddCommand = (program, { workspace, report }) =>
  jsonCommand(program, 'restore', 'save a copy, then restore files to the start of the workflow step or branch')
    .argument('<path...>', 'files or folders')
    .action(async (paths: string[]) => report(await restore(workspace, paths), (all) => all.map(render).join('\n')));
