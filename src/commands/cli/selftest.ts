import { builtInGates } from '../../../modules/index.ts';
import { formatColumns } from '../../shared/text.ts';
import { type SelftestResult, selftest } from '../selftest/selftest.ts';
import type { AddCommand } from './command.ts';
import { createLoopOptions } from './loop.ts';

function resultText({ ok, why, worktree, report }: SelftestResult): string {
  const result = ok ? 'passed. A real loop would now open a draft pull request.' : `failed. ${why}`;
  const rows = [
    ['Code', worktree],
    ['Report', report],
  ];
  return `\nThe selftest ${result}\n${formatColumns(rows)}`;
}

export const addSelftestCommand: AddCommand = (program, cli) =>
  program
    .command('selftest')
    .description('run the whole loop on a bundled example, with no model and no cost')
    .option('--json', 'print JSON')
    .action(async (options: { json?: boolean }) => {
      const result = await selftest(cli.workspace.caller.env, builtInGates, (runAgent) =>
        createLoopOptions(runAgent, cli.terminal),
      );
      cli.report(options, result, resultText);
      if (!result.ok) cli.exitWith(1);
    });
