import { InvalidArgumentError, Option } from 'commander';
import { latestEvents } from '../store/query.ts';
import { renderChain, renderRecords } from '../store/render.ts';
import { verifyChain } from '../store/verify.ts';
import type { AddCommand } from './command.ts';

interface Options {
  all?: boolean;
  limit: number;
  json?: boolean;
  verify?: boolean;
}

function count(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 to 999999999.');
  return Number(text);
}

export const addLog: AddCommand = (program, cli) => {
  program
    .command('log')
    .description('show recent decisions and workflow moves')
    .option('--all', 'every project, not only this one')
    .option('-n, --limit <count>', 'how many entries', count, 20)
    .option('--json', 'print JSON')
    .addOption(new Option('--verify', 'check that no entry was edited, dropped or moved').conflicts('limit'))
    .action(async (options: Options) => {
      const { workspace } = cli;
      if (options.verify) {
        const report = await verifyChain(workspace.store);
        cli.report(options, report, renderChain);
        if (report.problems.length > 0) cli.exitWith(1);
        return;
      }
      const project = options.all ? undefined : (await workspace.here()).root;
      const records = await latestEvents(workspace.store, { project }, options.limit);
      const none = project
        ? 'Nothing is logged for this project. `strut log --all` shows others.'
        : 'Nothing is logged.';
      cli.report(options, records, () => renderRecords(records, !project) || none);
    });
};
