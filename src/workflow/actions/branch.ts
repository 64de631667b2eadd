import { specFinder } from '../../project/repo/specs/spec-finder.ts';
import { startBranch } from '../../project/repo/start-branch.ts';
import { agentChanges, commitCommandLine, userChanges } from '../../project/repo/uncommitted.ts';
import { type Problem, run } from '../../shared/problem.ts';
import { findCiScan } from '../../shared/secrets/ci-scan.ts';
import type { StepAction, StepActionContext } from '../step-action.ts';
import { topicSlug } from '../workflow-run.ts';
import { pushCommand } from './git-commands.ts';

/** Reports a missing CI secret scan now. Adding it at the push would change the code hash and void every review. */
async function missingCiScanProblems(context: StepActionContext, remote: string, name: string): Promise<Problem[]> {
  const checkout = context.project.requireCheckout();
  const commit = commitCommandLine('Work', await agentChanges(checkout));
  const refusals = await context.checkCommand(`${commit} && ${pushCommand(remote, name)}`);
  if (!refusals.some(({ code }) => code === 'no-ci-scan')) return [];
  const problem = 'No CI file runs a secret scan, so the push at the end of this run would be refused.';
  const uncommittedScan = await findCiScan({ paths: await userChanges(checkout), read: (path) => checkout.read(path) });
  const remedy = uncommittedScan
    ? `${run('strut-workflow', 'include', ...uncommittedScan)}, as the person has not committed that scan`
    : 'run `strut init`, which writes one';
  return [{ problem, next: `${remedy}, then ${context.activeRun.completeInstruction}` }];
}

/** Creates the run's branch, unless an unprotected branch is already checked out. */
export const branchAction: StepAction = async (context) => {
  const { project, activeRun } = context;
  const checkout = project.requireCheckout();
  const { name: current, isProtected, remote } = await checkout.branch();
  const name =
    current && !isProtected ? current : await specFinder(checkout).branchNameFor(topicSlug(activeRun.stored));
  if (name !== current) {
    const started = await startBranch(checkout, name, false);
    const summary = `${started.created ? 'created' : 'entered'} ${name}`;
    await project.audit({ kind: 'branch', summary, detail: { ...started } });
  }
  return { result: name, problems: remote ? await missingCiScanProblems(context, remote, name) : [] };
};
