import { InvalidArgumentError } from 'commander';
import type { ReportRequest } from '../report/report.ts';
import type { AddCommand } from './command.ts';

function moment(text: string): number {
  if (Number.isNaN(Date.parse(text))) throw new InvalidArgumentError('Give a date, such as 2025-01-31.');
  return Date.parse(text);
}

export const addReport: AddCommand = (program, cli) => {
  program
    .command('report')
    .description('write an HTML page of runs, tasks, refusals, waivers, evidence and hook time; prints its path')
    .option('--out <file>', "a file that ends in .html (default: in strut's own folder)")
    .option('--all', 'every project, not only this one')
    .option('--since <time>', 'from then on, such as 2025-01-31', moment)
    .action(async (request: ReportRequest) => {
      const { writeReport } = await import('../report/report.ts');
      cli.print(await writeReport(cli.workspace, request));
    });
};
