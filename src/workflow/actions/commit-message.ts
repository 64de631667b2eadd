import { withoutTaskKind } from '../../project/repo/tasks/task-kind.ts';
import type { Task } from '../../project/repo/tasks/task-list.ts';
import type { StepActionContext } from '../step-action.ts';
import { formatSubject, readCommitStyle } from './commit-style/subject.ts';
import { changeTitle, changeType, significantPaths, taskTitlesOf } from './describe-change.ts';
import { sanitizeForPublishing } from './published-text.ts';

const MAX_SUBJECT = 72;
/** Up to 72 characters that end at a space, or one longer word. Hooks limit the lines of a body too. */
const BODY_LINE = /\S.{0,71}(?= |$)|\S+/g;
/** Spec Kit's marks for a parallel task and for its user story. */
const PLANNING_TAGS = /^(?:\[[A-Z]{1,2}\d*\]\s*)+/;
/** The criteria that a task meets, as in `Sum the cart (AC-001, AC-002)`. */
const CRITERIA = /\s*\(((?:(?:AC|REQ|FR|MN)-\w+[, ]*)+)\)\.?$/;

/** What a task does, without its tags and criteria. */
export const plainTitle = (title: string): string =>
  withoutTaskKind(title).replace(PLANNING_TAGS, '').replace(CRITERIA, '');

/** The message for a commit of `paths`, which finishes `task` or else is about the run's whole change. */
export async function commitMessage(
  { project, activeRun }: StepActionContext,
  task: Task | undefined,
  paths: string[],
): Promise<string> {
  const checkout = project.requireCheckout();
  const { stored } = activeRun;
  const change = await changeTitle(project, stored);
  const written = task ? await sanitizeForPublishing(task.title) : '';
  const title = plainTitle(written) || change;
  const tasks = task ? [task.title] : taskTitlesOf(stored);
  // A task of a fix is a fix, however it is worded.
  const type = await changeType(checkout, { titles: [title, change], tasks, paths });
  const ids = task?.hasExplicitId ? [task.id] : [];
  const parts = { title, type, paths: significantPaths(checkout, paths), ids };
  const { subject, isCut } = formatSubject(await readCommitStyle(checkout), parts, MAX_SUBJECT);

  const spec = await activeRun.inspector().spec();
  const criteria = CRITERIA.exec(withoutTaskKind(written))?.[1];
  const wrap = (text: string) => text.match(BODY_LINE)?.join('\n');
  const trailers = [spec.written && `Spec: ${spec.document}`, criteria && wrap(`Criteria: ${criteria}`)];
  return [subject, isCut && wrap(title), trailers.filter(Boolean).join('\n')].filter(Boolean).join('\n\n');
}
