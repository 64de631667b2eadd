import { InvalidArgumentError, Option } from 'commander';
import type { AuditRecord } from '../../project/store/audit-record.ts';
import type { EventFilter } from '../../project/store/event-filter.ts';
import { followEvents } from '../../project/store/follow-log.ts';
import { computeHookStats } from '../../project/store/hook-stats.ts';
import { newestRecords } from '../../project/store/log-files.ts';
import { latestEvents } from '../../project/store/query.ts';
import { verifyChain } from '../../project/store/verify-chain.ts';
import { terminalSafeJson } from '../../shared/text.ts';
import { type AddCommand, type CliContext, jsonCommand } from './command.ts';
import { addFilterOptions, buildFilters, FILTER_NAMES, type FilterOptions, noResultsMessage } from './log-filter.ts';
import { jsonArrayChunks, renderGateStats, renderLogVerification, renderRecords } from './log-text.ts';

interface Options extends FilterOptions {
  limit?: number;
  json?: boolean;
  follow?: boolean;
  verify?: boolean;
}

const DEFAULT_LIMIT = 20;
const VERIFY_CONFLICTS = ['limit', 'follow', ...FILTER_NAMES];

function parseLimit(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 to 999999999.');
  return Number(text);
}

/** The project column is left out when every entry is from the folder that was asked about. */
function printRecords(cli: CliContext, records: AuditRecord[], [asked]: EventFilter[]): void {
  const withProject = !asked?.project || records.some(({ project }) => project !== asked.project);
  cli.report(records, (_, paint) => renderRecords(records, withProject, paint));
}

async function latest({ workspace }: CliContext, filters: EventFilter[], options: Options): Promise<AuditRecord[]> {
  const limit = options.limit ?? (options.since === undefined ? DEFAULT_LIMIT : Number.POSITIVE_INFINITY);
  const records = (await Promise.all(filters.map((filter) => latestEvents(workspace.store, filter, limit)))).flat();
  return filters.length > 1 ? records.sort((a, b) => a.seq - b.seq).slice(-limit) : records;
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
  // Entries after `newest` are left to `followEvents`, so that none is shown twice.
  const [newest] = newestRecords(store.dir);
  print((await latest(cli, filters, options)).filter(({ seq }) => seq <= (newest?.seq ?? 0)));
  store.close();
  for await (const records of followEvents(store.dir, filters, newest)) print(records);
}

async function verify({ workspace: { store }, report, exitWith }: CliContext): Promise<void> {
  const result = await verifyChain(store);
  report(result, renderLogVerification);
  if (result.problems.length > 0) exitWith(1);
  else await store.syncDatabase().catch(() => {}); // A read-only database only lags behind the log, which is no error.
}

export const addLogCommands: AddCommand = (program, cli) => {
  const { workspace } = cli;
  addFilterOptions(program.command('log').description('show recent decisions and workflow transitions'))
    .option('--kind <word>', 'such as hook, workflow, task or waive')
    .option('-n, --limit <count>', `how many entries (default: ${DEFAULT_LIMIT}, or all with --since)`, parseLimit)
    .addOption(new Option('-f, --follow', 'keep showing new entries as they come').conflicts('until'))
    .option('--json', 'print JSON; with --follow, one entry a line')
    .addOption(new Option('--verify', 'check that no entry was edited, dropped or moved').conflicts(VERIFY_CONFLICTS))
    .action(async (options: Options) => {
      if (options.verify) return verify(cli);
      return (options.follow ? follow : show)(cli, await buildFilters(options, workspace), options);
    });

  addFilterOptions(jsonCommand(program, 'stats', 'show refusals and time for each gate')).action(async (options) => {
    const filters = await buildFilters(options, workspace);
    const stats = await computeHookStats(workspace.store, ...filters);
    if (options.json) return cli.print(terminalSafeJson(stats, 2));
    const hasResults = options.gate ? stats.gates.length : stats.calls;
    cli.print(hasResults ? renderGateStats(stats) : await noResultsMessage(filters, workspace));
  });
};
