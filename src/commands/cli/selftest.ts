import { builtInGates } from '../../../modules/index.ts';
import { formatColumns } from '../../shared/text.ts';
import { type SelftestResult, selftest } from '../selftest/selftest.ts';
import { type AddCommand, jsonCommand } from './command.ts';
import type { Paint } from './frame/colour.ts';
import { createLoopOptions } from './loop.ts';

function render({ ok, why, worktree, report }: SelftestResult, paint: Paint): string {
  const verdict = ok ? paint('good', 'passed') : paint('bad', 'failed');
  const detail = ok ? 'A real loop would now open a draft pull request.' : why;
  const rows = [
    ['Code', worktree],
    ['Report', report],
  ];
  return `\nThe selftest ${verdict}. ${detail}\n${formatColumns(rows)}`;
}

export const addSelftestCommand: AddCommand = (program, cli) =>
  jsonCommand(
    program,
    'selftest',
    'run the whole loop and catch a cheat on a bundled example, with no model and no cost',
  ).action(async () => {
    const result = await selftest(cli.workspace.caller.env, builtInGates, (runAgent) =>
      createLoopOptions(runAgent, cli.terminal),
    );
    cli.report(result, render);
    if (!result.ok) cli.exitWith(1);
  });
