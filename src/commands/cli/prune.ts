import { join } from 'node:path';
import { Option } from 'commander';
import { type PruneResult, prune, pruneUnattended } from '../../hook/retention/prune.ts';
import { formatColumns } from '../../shared/text.ts';
import { type AddCommand, jsonCommand } from './command.ts';

const formatSize = (bytes?: number): string => {
  if (bytes === undefined) return '';
  return bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} KiB` : `${Math.round(bytes / 2 ** 20)} MiB`;
};

function render({ retention, dryRun, removed, problems }: PruneResult, dir: string): string {
  const rows = removed.map(({ what, count, bytes }) => [`  ${what}`, count, formatSize(bytes)]);
  const none = problems.length > 0 ? [] : ['Nothing has expired.'];
  return [
    `strut keeps ${retention.days} days of history, in at most ${retention.log_mb} MiB of log. Only \`retention\` in ${join(dir, 'policy.yml')} changes that.`,
    ...(rows.length > 0 ? [dryRun ? 'It would remove:' : 'Removed:', formatColumns(rows)] : none),
    ...problems,
  ].join('\n');
}

export const addPruneCommand: AddCommand = (program, { workspace, report, exitWith }) =>
  jsonCommand(program, 'prune', 'remove history that has expired; strut does this once a day by itself')
    .option('--dry-run', 'only show what would be removed')
    .addOption(new Option('--unattended').hideHelp().conflicts('dryRun'))
    .action(async (options: { dryRun?: boolean; unattended?: boolean }) => {
      if (options.unattended) return pruneUnattended(workspace);
      const pruned = await prune(workspace, Boolean(options.dryRun));
      report(pruned, () => render(pruned, workspace.store.dir));
      if (pruned.problems.length > 0) exitWith(1);
    });
