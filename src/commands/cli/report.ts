import type { ReportRequest } from '../report/report.ts';
import type { AddCommand } from './command.ts';
import { sinceOption } from './log-filter.ts';

export const addReportCommand: AddCommand = (program, cli) =>
  program
    .command('report')
    .description(
      'write an HTML page of runs, tasks, refusals, waivers, proofs, evidence and hook time; prints its path',
    )
    .option('--out <file>', "a file that ends in .html (default: in strut's own folder)")
    .option('--all', 'every project, not only this one')
    .addOption(sinceOption())
    .action(async (request: ReportRequest) => {
      const { writeHtmlReport } = await import('../report/report.ts');
      cli.print(await writeHtmlReport(cli.workspace, request));
    });
