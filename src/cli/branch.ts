import { commandLine } from '../base/text.ts';
import { type StartedBranch, startBranch } from '../repo/start-branch.ts';
import type { AddCommand } from './command.ts';

function render({ name, created, upstream, worktree }: StartedBranch): string {
  const line = `On ${created ? 'new ' : ''}branch ${name}${upstream ? `, which tracks ${upstream}` : ''}.`;
  return worktree ? `${line} Work there: ${commandLine('cd', worktree)}` : line;
}

export const addBranch: AddCommand = (program, { workspace, report }) =>
  program
    .command('branch')
    .description('create or enter a work branch and give it an upstream, offline')
    .argument('<name>', 'such as 001-cart or fix/rounding')
    .option('--worktree', 'check it out in a worktree of its own')
    .option('--json', 'print JSON')
    .action(async (name: string, options: { worktree?: boolean; json?: boolean }) => {
      const project = await workspace.here();
      const started = await startBranch(project.requireCheckout(), name, options.worktree ?? false);
      await project.audit({
        kind: 'branch',
        summary: `${started.created ? 'created' : 'entered'} ${name}`,
        detail: { ...started },
      });
      report(options, started, render);
    });
