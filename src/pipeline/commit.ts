import { join } from 'node:path';
import { Refused } from '../base/errors.ts';
import { readText, statOf } from '../base/files.ts';
import { type Problem, run } from '../base/problem.ts';
import { Backlog } from '../claims/backlog.ts';
import { commandClaimant } from '../claims/claimant.ts';
import { Claims } from '../claims/claims.ts';
import { tick } from '../claims/tick.ts';
import { readTasks, type Task } from '../repo/tasks/task-list.ts';
import { commitLine, type OwnChanges, ownChanges } from '../repo/uncommitted.ts';
import type { Action, ActionContext } from '../workflow/action.ts';
import { goingBack } from '../workflow/machine/machine.ts';
import { rememberStart } from '../workflow/step-start.ts';
import { failureOf } from './commands.ts';
import { clipped, publishable, titleOf } from './run-facts.ts';

const MAX_SUBJECT = 72;

async function listedTask({ project, running }: ActionContext): Promise<(Task & { list: string }) | undefined> {
  const { task, current } = running;
  const [list] = task && current.each ? await running.observer().resolve([current.each.from]) : [];
  const found = list && readTasks(readText(join(project.root, list)) ?? '', list).find(({ id }) => id === task?.id);
  return found ? { ...found, list } : undefined;
}

async function finish({ project }: ActionContext, { id, list }: Task & { list: string }): Promise<void> {
  const backlog = await Backlog.read(project);
  if (backlog?.list !== list) return tick(join(project.root, list), id);
  // The task is done, whichever session claimed it: the run may have been resumed by another.
  const claimant = { ...commandClaimant(project.workspace.caller.env, {}), isPerson: true };
  await new Claims(project, claimant).done(backlog, id);
}

async function messageOf({ project, running }: ActionContext, task: Task | undefined): Promise<string> {
  const about = task ? `${task.named ? task.id : ''} ${task.title}` : titleOf(project, running.stored);
  const title = await publishable(about);
  const subject = clipped(title, MAX_SUBJECT);
  const { document, written } = await running.observer().spec();
  return [subject, subject !== title && title, written && `Spec: ${document}`].filter(Boolean).join('\n\n');
}

/** A hook's complaint is mended at the last step that could change source. */
function wayOn({ running }: ActionContext): string {
  const { workflow, state } = running.stored;
  const [step] = [...state.visits]
    .reverse()
    .flatMap((visit) => workflow.steps.find(({ id }) => id === visit.step) ?? [])
    .filter(({ allow }) => !allow || allow.write.includes('source'));
  const back = step ? `. If that takes a change to the code, ${goingBack(step.id)}` : '';
  return `mend what it reports, then ${running.completing}${back}`;
}

/** The tick, and what the hooks rewrite, are not the agent's doing, and must not hold up a second try at the step. */
const absorbChanges = async ({ project, running }: ActionContext): Promise<void> =>
  rememberStart(await project.workspace.reopen(project), running.current.id);

const withPaths = (own: OwnChanges | undefined, more: string[]): OwnChanges | undefined =>
  own && { paths: [...new Set([...own.paths, ...more])], unstaged: [...new Set([...own.unstaged, ...more])] };

export const commit: Action = async (context) => {
  const { project, running, judge } = context;
  const checkout = project.requireCheckout();
  const { worktree } = checkout;
  const lock = `${worktree.index}.lock`;
  if (statOf(lock))
    throw new Refused(
      `git's index is locked. Next: if no git command is running, ${run('rm', lock)}, then ${running.completing}`,
    );
  if ((await worktree.git.text(['ls-files', '--unmerged'])) !== '')
    throw new Refused(`Some files have conflicts. Next: resolve and \`git add\` them, then ${running.completing}`);

  const task = await listedTask(context);
  const ticked = task && task.state !== 'done' && !(await checkout.excluded()).has(task.list) ? [task.list] : [];
  const own = withPaths(await ownChanges(checkout), ticked);
  const line = commitLine(await messageOf(context, task), own);
  const hasWork = ticked.length > 0 || (own?.paths ?? (await worktree.status())).length > 0;
  const problems: Problem[] = hasWork ? await judge(line) : [];
  if (problems.length) return { problems };
  if (task) {
    await finish(context, task);
    await absorbChanges(context);
  }
  if (!hasWork) return {};

  const failure = await failureOf(project, line);
  await absorbChanges(context);
  // Staging can show that there was nothing to commit after all, as when only line ends differed.
  const isLeft = async () =>
    (await ownChanges(checkout))?.paths.length ??
    (await worktree.git.text(['status', '--porcelain', '--ignore-submodules']));
  if (!failure || !(await isLeft())) return {};
  return { problems: [{ problem: `git commit ${failure}`, next: wayOn(context) }] };
};
