import { join } from 'node:path';
import { openSubtasks, parseTaskList, type Task } from '../../project/repo/tasks/task-list.ts';
import { type AgentChanges, agentChanges, commitCommandLine } from '../../project/repo/uncommitted.ts';
import { Refused } from '../../shared/errors.ts';
import { readText, statOf } from '../../shared/files.ts';
import { type Problem, run } from '../../shared/problem.ts';
import { Backlog } from '../claims/backlog.ts';
import { commandClaimant } from '../claims/claimant.ts';
import { TaskClaims } from '../claims/claims.ts';
import { markTaskDone } from '../claims/mark-done.ts';
import { goBackInstruction } from '../machine/state.ts';
import type { StepAction, StepActionContext } from '../step-action.ts';
import { retakeStepSnapshot } from '../step-snapshot.ts';
import { commitMessage } from './commit-message.ts';
import { tryGitCommand } from './git-commands.ts';

/** The step's task as its list has it now. */
async function currentListedTask({ project, activeRun }: StepActionContext) {
  const { task, currentStep } = activeRun;
  const [list] = task && currentStep.each ? await activeRun.inspector().resolvePatterns([currentStep.each.from]) : [];
  const found = list && parseTaskList(readText(join(project.root, list)) ?? '', list).find(({ id }) => id === task?.id);
  return found ? { ...found, list } : undefined;
}

async function tickTask({ project }: StepActionContext, { id, list }: Task & { list: string }): Promise<void> {
  const file = join(project.root, list);
  // The step did the whole task, and subtasks that were left open would be handed out again.
  for (const subtask of openSubtasks(parseTaskList(readText(file) ?? '', list), id)) markTaskDone(file, subtask.id);
  const backlog = await Backlog.read(project);
  if (backlog?.list !== list) return markTaskDone(file, id);
  // Act as a person, who may end any session's claim: another session may have resumed the run.
  const claimant = { ...commandClaimant(project.caller.env, {}), isPerson: true };
  await new TaskClaims(project, claimant).markDone(backlog, id);
}

/** A git hook may want another message, which a retry would not give, or a code change, which an earlier step must make. */
function adviceAfterHookFailure({ activeRun }: StepActionContext, changes?: AgentChanges): string {
  const { workflow, state } = activeRun.stored;
  const [step] = [...state.visits]
    .reverse()
    .flatMap((visit) => workflow.steps.find(({ id }) => id === visit.step) ?? [])
    .filter(({ allow }) => !allow || allow.write.includes('source'));
  const back = step ? `. If that takes a change to the code, ${goBackInstruction(step.id)}` : '';
  const reword = `If it refuses the message, first run \`${commitCommandLine('MESSAGE', changes)}\` with one that it takes`;
  return `fix what it reports, then ${activeRun.completeInstruction}. ${reword}${back}`;
}

const withPaths = (changes: AgentChanges | undefined, more: string[]): AgentChanges | undefined =>
  changes && {
    paths: [...new Set([...changes.paths, ...more])],
    unstaged: [...new Set([...changes.unstaged, ...more])],
  };

/** Ticks the step's task and commits the run's work, if the gates allow that commit. */
export const commitAction: StepAction = async (context) => {
  const { project, activeRun, checkCommand } = context;
  const checkout = project.requireCheckout();
  const { worktree } = checkout;
  const lock = `${worktree.indexPath}.lock`;
  const retry = `then ${activeRun.completeInstruction}`;
  if (statOf(lock))
    throw new Refused(`git's index is locked. Next: if no git command is running, ${run('rm', lock)}, ${retry}`);
  if ((await worktree.git.text(['ls-files', '--unmerged'])) !== '')
    throw new Refused(`Some files have conflicts. Next: resolve and \`git add\` them, ${retry}`);

  const task = await currentListedTask(context);
  const ticked = task && task.state !== 'done' && !(await checkout.excludedFiles()).has(task.list) ? [task.list] : [];
  const changes = withPaths(await agentChanges(checkout), ticked);
  const paths = changes?.paths ?? [...(await worktree.status()).map(({ path }) => path), ...ticked];
  const line = paths.length > 0 && commitCommandLine(await commitMessage(context, task, paths), changes);
  const problems: Problem[] = line ? await checkCommand(line) : [];
  if (problems.length) return { problems };
  if (task) {
    await tickTask(context, task);
    await retakeStepSnapshot(project, activeRun.step.id);
  }
  if (!line) return {};

  const failure = await tryGitCommand(project, line);
  await retakeStepSnapshot(project, activeRun.step.id);
  // git also fails if staging leaves nothing to commit, as when only line endings differed. That is not a problem.
  const hasChangesLeft = async () =>
    (await agentChanges(checkout))?.paths.length ??
    (await worktree.git.text(['status', '--porcelain', '--ignore-submodules']));
  if (!failure || !(await hasChangesLeft())) return {};
  return { problems: [{ problem: `git commit ${failure}`, next: adviceAfterHookFailure(context, changes) }] };
};
