import { resolve } from 'node:path';
import { bringBack, findMoment, listUndoable, type UndoResult } from '../../project/undo/bring-back.ts';
import type { Moment } from '../../project/undo/store.ts';
import { resolveRealPath } from '../../shared/files.ts';
import { formatColumns, formatDuration, sample, terminalSafe, terminalSafeLines } from '../../shared/text.ts';
import { type AddCommand, jsonCommand } from './command.ts';

const MAX_LISTED = 20;
const MAX_NAMED = 20;
const MAX_CAUSE = 60;

function renderList(moments: Moment[]): string {
  if (!moments.length) return 'There is nothing to bring back here.';
  const rows = moments.map(({ id, at, cause, files }) => [
    id,
    `${formatDuration(Date.now() - Date.parse(at))} ago`,
    terminalSafe(cause.replace(/\s+/g, ' ').slice(0, MAX_CAUSE)),
    terminalSafe(sample(files.map(({ path }) => path))),
  ]);
  return `${formatColumns(rows)}\nNext: \`strut undo ID\` brings one back`;
}

function renderResult({ id, restored, kept, folder, redo }: UndoResult): string {
  const lines = [
    restored.length > 0 && `Brought back ${sample(restored, MAX_NAMED)}`,
    redo && `What that replaced is saved as ${redo}.`,
    kept.length > 0 &&
      `Left ${sample(kept, MAX_NAMED)} alone, as newer work may be there. The saved copies are in ${folder}\n` +
        `Next: compare them, or run \`strut undo ${id} --force\`, which saves the newer files first`,
  ];
  return terminalSafeLines(lines.filter(Boolean).join('\n')) || 'These files are as they were saved.';
}

export const addUndoCommand: AddCommand = (program, { workspace, report, exitWith }) =>
  jsonCommand(program, 'undo', 'list the moments at which a call lost uncommitted work, or bring one back')
    .argument('[id]', 'a moment from the list, or `last`')
    .argument('[path...]', 'bring back only these files or folders')
    .option('--all', `list more than the newest ${MAX_LISTED}`)
    .option('--force', 'replace newer work too, after saving it')
    .action(async (id: string | undefined, paths: string[], { all, force }: { all?: boolean; force?: boolean }) => {
      const project = await workspace.currentProject();
      if (!id) return report(listUndoable(project, all ? undefined : MAX_LISTED), renderList);
      const only = paths.map((path) => resolve(resolveRealPath(workspace.caller.cwd), path));
      const result = await bringBack(project, findMoment(project, id), only, force);
      report(result, renderResult);
      if (result.kept.length) exitWith(1);
    });
