import { posix } from 'node:path';
import type { Checkout } from '../../project/repo/checkout.ts';
import { isRefactoringBranch } from '../../project/repo/light-branch.ts';
import { specFinder } from '../../project/repo/specs/spec-finder.ts';
import { startBranch } from '../../project/repo/start-branch.ts';
import { agentChanges, commitCommandLine, userChanges } from '../../project/repo/uncommitted.ts';
import { type Problem, run } from '../../shared/problem.ts';
import { findCiScan } from '../../shared/secrets/ci-scan.ts';
import { isRefactoringSpec } from '../specs/spec-tasks.ts';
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

/** The gates and CI know a refactoring by its branch's name. A branch that has commits or a remote keeps its name. */
async function renameForRefactoring(checkout: Checkout, name: string): Promise<string> {
  const renamed = `refactor/${posix.basename(name)}`;
  const { git } = checkout.worktree;
  const isUnused = (await checkout.base()) === (await checkout.head()).commit && !(await checkout.branch()).tracks;
  if (isRefactoringBranch(name) || !isUnused || (await checkout.hasBranch(renamed))) return name;
  await git.text(['branch', '-m', name, renamed]);
  return renamed;
}

/** Creates the run's branch, unless an unprotected branch is already checked out. */
export const branchAction: StepAction = async (context) => {
  const { project, activeRun } = context;
  const checkout = project.requireCheckout();
  const { name: current, isProtected, remote } = await checkout.branch();
  const spec = await activeRun.inspector().spec();
  const isRefactoring = spec.written && isRefactoringSpec(project, spec.document);
  let name: string;
  if (current && !isProtected) name = isRefactoring ? await renameForRefactoring(checkout, current) : current;
  else {
    name = (isRefactoring ? 'refactor/' : '') + (await specFinder(checkout).branchNameFor(topicSlug(activeRun.stored)));
    const started = await startBranch(checkout, name, false);
    const summary = `${started.created ? 'created' : 'entered'} ${name}`;
    await project.audit({ kind: 'branch', summary, detail: { ...started } });
  }
  const pushes = remote && !activeRun.stored.workflow.forbid?.includes('git push');
  return { result: name, problems: pushes ? await missingCiScanProblems(context, remote, name) : [] };
};
