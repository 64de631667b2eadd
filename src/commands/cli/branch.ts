import { prepareSessionWorktreePath, type StartedBranch, startBranch } from '../../project/repo/start-branch.ts';
import { isAgent } from '../../shared/caller.ts';
import { shellJoin } from '../../shared/text.ts';
import { type AddCommand, jsonCommand } from './command.ts';

function render({ name, created, upstream, pushTo, worktree }: StartedBranch, isForAgent: boolean): string {
  const push = pushTo ? ` Its first push is \`${shellJoin('git', 'push', '-u', pushTo, name)}\`.` : '';
  const line = `On ${created ? 'new ' : ''}branch ${name}${upstream ? `, which tracks ${upstream}` : ''}.${push}`;
  if (!worktree) return line;
  // Claude Code undoes a `cd` that leaves the project, so an agent has to use its tool for this.
  return `${line} Work there: ${isForAgent ? `call EnterWorktree with the path ${worktree}` : shellJoin('cd', worktree)}`;
}

export const addBranchCommand: AddCommand = (program, { workspace, report }) =>
  jsonCommand(program, 'branch', 'create or switch to a work branch, without the network')
    .argument('<name>', 'such as 001-cart or fix/rounding')
    .option('--worktree', 'check it out in a worktree of its own')
    .action(async (name: string, options: { worktree?: boolean }) => {
      const project = await workspace.currentProject();
      const checkout = project.requireCheckout();
      const folder = options.worktree ? prepareSessionWorktreePath(checkout.worktree, name) : false;
      const started = await startBranch(checkout, name, folder);
      const summary = `${started.created ? 'created' : 'entered'} ${name}`;
      await project.audit({ kind: 'branch', summary, detail: { ...started } });
      report(started, () => render(started, isAgent(workspace.caller.env)));
    });
