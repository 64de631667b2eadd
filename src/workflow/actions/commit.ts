import { join } from 'node:path';
import { parseTaskList, type Task } from '../../project/repo/tasks/task-list.ts';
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
import { saveStepSnapshot } from '../step-snapshot.ts';
import { tryGitCommand } from './git-commands.ts';
import { changeTitle, sanitizeForPublishing, truncateWithEllipsis } from './run-outputs.ts';

const MAX_SUBJECT = 72;

async function listedTask({
  project,
  activeRun: running,
}: StepActionContext): Promise<(Task & { list: string }) | undefined> {
  const { task, currentStep: current } = running;
  const [list] = task && current.each ? await running.inspector().resolvePatterns([current.each.from]) : [];
  const found = list && parseTaskList(readText(join(project.root, list)) ?? '', list).find(({ id }) => id === task?.id);
  return found ? { ...found, list } : undefined;
}

async function finish({ project }: StepActionContext, { id, list }: Task & { list: string }): Promise<void> {
  const backlog = await Backlog.read(project);
  if (backlog?.list !== list) return markTaskDone(join(project.root, list), id);
  // The task is done, whichever session claimed it: the run may have been resumed by another.
  const claimant = { ...commandClaimant(project.caller.env, {}), isPerson: true };
  await new TaskClaims(project, claimant).markDone(backlog, id);
}

async function messageOf({ project, activeRun: running }: StepActionContext, task: Task | undefined): Promise<string> {
  const about = task ? `${task.hasExplicitId ? task.id : ''} ${task.title}` : changeTitle(project, running.stored);
  const title = await sanitizeForPublishing(about);
  const subject = truncateWithEllipsis(title, MAX_SUBJECT);
  const { document, written } = await running.inspector().spec();
  return [subject, subject !== title && title, written && `Spec: ${document}`].filter(Boolean).join('\n\n');
}

/** A hook's complaint is mended at the last step that could change source. */
function wayOn({ activeRun: running }: StepActionContext): string {
  const { workflow, state } = running.stored;
  const [step] = [...state.visits]
    .reverse()
    .flatMap((visit) => workflow.steps.find(({ id }) => id === visit.step) ?? [])
    .filter(({ allow }) => !allow || allow.write.includes('source'));
  const back = step ? `. If that takes a change to the code, ${goBackInstruction(step.id)}` : '';
  return `mend what it reports, then ${running.completeInstruction}${back}`;
}

/** The tick, and what the hooks rewrite, are not the agent's doing, and must not hold up a second try at the step. */
const absorbChanges = async ({ project, activeRun: running }: StepActionContext): Promise<void> =>
  saveStepSnapshot(await project.workspace.reopen(project), running.currentStep.id);

const withPaths = (own: AgentChanges | undefined, more: string[]): AgentChanges | undefined =>
  own && { paths: [...new Set([...own.paths, ...more])], unstaged: [...new Set([...own.unstaged, ...more])] };

export const commitAction: StepAction = async (context) => {
  const { project, activeRun: running, checkCommand: judge } = context;
  const checkout = project.requireCheckout();
  const { worktree } = checkout;
  const lock = `${worktree.indexPath}.lock`;
  if (statOf(lock))
    throw new Refused(
      `git's index is locked. Next: if no git command is running, ${run('rm', lock)}, then ${running.completeInstruction}`,
    );
  if ((await worktree.git.text(['ls-files', '--unmerged'])) !== '')
    throw new Refused(
      `Some files have conflicts. Next: resolve and \`git add\` them, then ${running.completeInstruction}`,
    );

  const task = await listedTask(context);
  const ticked = task && task.state !== 'done' && !(await checkout.excludedFiles()).has(task.list) ? [task.list] : [];
  const own = withPaths(await agentChanges(checkout), ticked);
  const line = commitCommandLine(await messageOf(context, task), own);
  const hasWork = ticked.length > 0 || (own?.paths ?? (await worktree.status())).length > 0;
  const problems: Problem[] = hasWork ? await judge(line) : [];
  if (problems.length) return { problems };
  if (task) {
    await finish(context, task);
    await absorbChanges(context);
  }
  if (!hasWork) return {};

  const failure = await tryGitCommand(project, line);
  await absorbChanges(context);
  // Staging can show that there was nothing to commit after all, as when only line ends differed.
  const isLeft = async () =>
    (await agentChanges(checkout))?.paths.length ??
    (await worktree.git.text(['status', '--porcelain', '--ignore-submodules']));
  if (!failure || !(await isLeft())) return {};
  return { problems: [{ problem: `git commit ${failure}`, next: wayOn(context) }] };
};
