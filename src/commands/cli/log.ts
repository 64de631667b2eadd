import { InvalidArgumentError, Option } from 'commander';
import type { AuditRecord } from '../../project/store/audit-record.ts';
import { followEvents } from '../../project/store/follow-log.ts';
import { computeHookStats } from '../../project/store/hook-stats.ts';
import { newestRecords } from '../../project/store/log-files.ts';
import { type EventFilter, latestEvents } from '../../project/store/query.ts';
import { verifyChain } from '../../project/store/verify-chain.ts';
import { terminalSafeJson } from '../../shared/text.ts';
import type { AddCommand, CliContext } from './command.ts';
import {
  addFilterOptions,
  buildEventFilters,
  FILTER_NAMES,
  type FilterOptions,
  noResultsMessage,
} from './log-filter.ts';
import { jsonArrayChunks, renderGateStats, renderLogVerification, renderRecords } from './log-text.ts';

interface Options extends FilterOptions {
  limit?: number;
  json?: boolean;
  follow?: boolean;
  verify?: boolean;
}

const USUAL_LIMIT = 20;

function count(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 to 999999999.');
  return Number(text);
}

/** Someone who names a start wants all that follows it. */
const limitOf = ({ limit, since }: Options): number =>
  limit ?? (since === undefined ? USUAL_LIMIT : Number.POSITIVE_INFINITY);

/** Entries say where they are from, unless all are from the place that was asked about. */
function printRecords(cli: CliContext, records: AuditRecord[], [asked]: EventFilter[]): void {
  const withProject = !asked?.project || records.some(({ project }) => project !== asked.project);
  cli.report({}, records, () => renderRecords(records, withProject));
}

async function latest({ workspace }: CliContext, filters: EventFilter[], options: Options): Promise<AuditRecord[]> {
  const limit = limitOf(options);
  const each = await Promise.all(filters.map((filter) => latestEvents(workspace.store, filter, limit)));
  return each.length > 1
    ? each
        .flat()
        .sort((a, b) => a.seq - b.seq)
        .slice(-limit)
    : each.flat();
}

async function show(cli: CliContext, filters: EventFilter[], options: Options): Promise<void> {
  const records = await latest(cli, filters, options);
  if (options.json) for (const part of jsonArrayChunks(records)) cli.print(part);
  else if (records.length > 0) printRecords(cli, records, filters);
  else cli.print(await noResultsMessage(filters, cli.workspace));
}

async function follow(cli: CliContext, filters: EventFilter[], options: Options): Promise<void> {
  const { store } = cli.workspace;
  const print = (records: AuditRecord[]) => {
    if (options.json) for (const record of records) cli.print(terminalSafeJson(record));
    else if (records.length > 0) printRecords(cli, records, filters);
  };
  const [newest] = newestRecords(store.dir);
  const past = await latest(cli, filters, options);
  print(past.filter(({ seq }) => seq <= (newest?.seq ?? 0)));
  store.close();
  for await (const records of followEvents(store.dir, filters, newest)) print(records);
}

async function verify(cli: CliContext, options: Options): Promise<void> {
  const report = await verifyChain(cli.workspace.store);
  cli.report(options, report, renderLogVerification);
  if (report.problems.length > 0) cli.exitWith(1);
  else await cli.workspace.store.syncDatabase().catch(() => {}); // one that cannot be written agrees as far as it goes
}

export const addLogCommands: AddCommand = (program, cli) => {
  const { workspace } = cli;
  addFilterOptions(program.command('log').description('show recent decisions and workflow moves'))
    .option('--kind <word>', 'such as hook, workflow, task or waive')
    .option('-n, --limit <count>', `how many entries (default: ${USUAL_LIMIT}, or all with --since)`, count)
    .addOption(new Option('-f, --follow', 'go on to show new entries as they come').conflicts('until'))
    .option('--json', 'print JSON; with --follow, one entry a line')
    .addOption(
      new Option('--verify', 'check that no entry was edited, dropped or moved').conflicts([
        'limit',
        'follow',
        ...FILTER_NAMES,
      ]),
    )
    .action(async (options: Options) => {
      if (options.verify) return verify(cli, options);
      return (options.follow ? follow : show)(cli, await buildEventFilters(options, workspace), options);
    });

  addFilterOptions(program.command('stats').description('show refusals and time for each gate'))
    .option('--json', 'print JSON')
    .action(async (options: Options) => {
      const filters = await buildEventFilters(options, workspace);
      const stats = await computeHookStats(workspace.store, ...filters);
      if (options.json) cli.print(terminalSafeJson(stats, 2));
      else
        cli.print(
          (options.gate ? stats.gates.length : stats.calls)
            ? renderGateStats(stats)
            : await noResultsMessage(filters, workspace),
        );
    });
};
