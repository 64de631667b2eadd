import { prepareSessionWorktreePath, type StartedBranch, startBranch } from '../../project/repo/start-branch.ts';
import { isAgent } from '../../shared/caller.ts';
import { shellJoin } from '../../shared/text.ts';
import type { AddCommand } from './command.ts';

function render({ name, created, upstream, worktree }: StartedBranch, isForAgent: boolean): string {
  const line = `On ${created ? 'new ' : ''}branch ${name}${upstream ? `, which tracks ${upstream}` : ''}.`;
  if (!worktree) return line;
  // The client undoes a `cd` that leaves the project.
  return `${line} Work there: ${isForAgent ? `call EnterWorktree with the path ${worktree}` : shellJoin('cd', worktree)}`;
}

export const addBranchCommand: AddCommand = (program, { workspace, report }) =>
  program
    .command('branch')
    .description('create or enter a work branch and give it an upstream, offline')
    .argument('<name>', 'such as 001-cart or fix/rounding')
    .option('--worktree', 'check it out in a worktree of its own')
    .option('--json', 'print JSON')
    .action(async (name: string, options: { worktree?: boolean; json?: boolean }) => {
      const project = await workspace.currentProject();
      const checkout = project.requireCheckout();
      const { env } = workspace.caller;
      const folder = options.worktree ? prepareSessionWorktreePath(checkout.worktree, name) : false;
      const started = await startBranch(checkout, name, folder);
      await project.audit({
        kind: 'branch',
        summary: `${started.created ? 'created' : 'entered'} ${name}`,
        detail: { ...started },
      });
      report(options, started, (it) => render(it, isAgent(env)));
    });
