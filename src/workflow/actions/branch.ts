import { specFinder } from '../../project/repo/specs/spec-finder.ts';
import { startBranch } from '../../project/repo/start-branch.ts';
import { agentChanges, commitCommandLine, userChanges } from '../../project/repo/uncommitted.ts';
import { type Problem, run } from '../../shared/problem.ts';
import { findCiScan } from '../../shared/secrets/ci-scan.ts';
import type { StepAction, StepActionContext } from '../step-action.ts';
import { topicSlug } from '../workflow-run.ts';
import { pushCommand } from './git-commands.ts';

/** What `strut init` writes changes the code hash. Asked for at the push, it would void every review and check. */
async function wantOfCiScan(
  { project, checkCommand: judge, activeRun: running }: StepActionContext,
  remote: string,
  name: string,
): Promise<Problem[]> {
  const checkout = project.requireCheckout();
  const refusals = await judge(
    `${commitCommandLine('Work', await agentChanges(checkout))} && ${pushCommand(remote, name)}`,
  );
  if (!refusals.some(({ problem }) => problem.includes('No CI file'))) return [];
  const problem = 'No CI file runs a secret scan, so the push at the end of this run would be refused.';
  const theirs = await findCiScan({ paths: await userChanges(checkout), read: (path) => checkout.read(path) });
  const way = theirs
    ? `${run('strut-workflow', 'include', ...theirs)}, as the person has not committed that scan`
    : 'run `strut init`, which writes one';
  return [{ problem, next: `${way}, then ${running.completeInstruction}` }];
}

export const branchAction: StepAction = async (context) => {
  const { project, activeRun: running } = context;
  const checkout = project.requireCheckout();
  const { name: current, isProtected, remote } = await checkout.branch();
  const name = current && !isProtected ? current : await specFinder(checkout).branchNameFor(topicSlug(running.stored));
  // A kill may have come between making the branch and giving it an upstream.
  const lacksUpstream = remote && !(await checkout.worktree.config()).has(`branch.${name}.merge`);
  if (name !== current || lacksUpstream) {
    const started = await startBranch(checkout, name, false);
    const summary = `${started.created ? 'created' : 'entered'} ${name}`;
    await project.audit({ kind: 'branch', summary, detail: { ...started } });
  }
  return { result: name, problems: remote ? await wantOfCiScan(context, remote, name) : [] };
};
