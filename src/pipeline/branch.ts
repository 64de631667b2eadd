import { type Problem, run } from '../base/problem.ts';
import { startBranch } from '../repo/start-branch.ts';
import { commitLine, ownChanges, personsChanges } from '../repo/uncommitted.ts';
import { findCiScan } from '../secrets/ci-scan.ts';
import type { Action, ActionContext } from '../workflow/action.ts';
import { topicOf } from '../workflow/run.ts';
import { pushLine } from './commands.ts';

/** What `strut init` writes changes the code hash. Asked for at the push, it would void every review and check. */
async function wantOfCiScan(
  { project, judge, running }: ActionContext,
  remote: string,
  name: string,
): Promise<Problem[]> {
  const checkout = project.requireCheckout();
  const refusals = await judge(`${commitLine('Work', await ownChanges(checkout))} && ${pushLine(remote, name)}`);
  if (!refusals.some(({ problem }) => problem.includes('No CI file'))) return [];
  const problem = 'No CI file runs a secret scan, so the push at the end of this run would be refused.';
  const theirs = await findCiScan({ paths: await personsChanges(checkout), read: (path) => checkout.read(path) });
  const way = theirs
    ? `${run('strut-workflow', 'include', ...theirs)}, as the person has not committed that scan`
    : 'run `strut init`, which writes one';
  return [{ problem, next: `${way}, then ${running.completing}` }];
}

export const branch: Action = async (context) => {
  const { project, running } = context;
  const checkout = project.requireCheckout();
  const { name: current, isProtected, remote } = await checkout.branch();
  const name = current && !isProtected ? current : await checkout.specs.branchNameFor(topicOf(running.stored));
  // A kill may have come between making the branch and giving it an upstream.
  const lacksUpstream = remote && !(await checkout.worktree.config()).has(`branch.${name}.merge`);
  if (name !== current || lacksUpstream) {
    const started = await startBranch(checkout, name, false);
    const summary = `${started.created ? 'created' : 'entered'} ${name}`;
    await project.audit({ kind: 'branch', summary, detail: { ...started } });
  }
  return { result: name, problems: remote ? await wantOfCiScan(context, remote, name) : [] };
};
