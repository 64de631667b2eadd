// What a run's change is called and what type it is, for commit messages and the pull request.
import type { Project } from '../../project/project.ts';
import { slugify } from '../../project/repo/branch-spec-names.ts';
import { changedFiles } from '../../project/repo/changed-files.ts';
import type { Checkout } from '../../project/repo/checkout.ts';
import { isRefactoringBranch } from '../../project/repo/light-branch.ts';
import { branchSpec } from '../../project/repo/specs/spec-finder.ts';
import { taskKind, withoutTaskKind } from '../../project/repo/tasks/task-kind.ts';
import { isNestedUnder, type MarkdownBlock, parseMarkdownBlocks } from '../../shared/parsing/markdown-blocks.ts';
import { DRAFTED } from '../machine/short-path.ts';
import { hasModifiers } from '../outputs.ts';
import { topicSlug, type WorkflowRun } from '../workflow-run.ts';
import type { ChangeType } from './commit-style/subject.ts';
import { sanitizeForPublishing } from './published-text.ts';
import { readIntent } from './run-outputs.ts';

/** What spec templates put in their first heading, before the feature's name or in place of it. */
const DOCUMENT_LABEL =
  /^(?:(?:feature|bugfix) )?(?:spec(?:ification)?|requirements?|design|proposal|change|feature|prd)(?: document)?(?:\s*(?::|[–—-] )\s*|$)/i;
const SLUG = /^[a-z\d]+(?:[-_][a-z\d]+)+$/;
const PURPOSE_HEADING = /^(?:problem|summary|why|overview|introduction|purpose|goal|motivation)\b/i;
const FIX_TITLE = /^(?:fix(?:e[sd])?|correct|repair)\b/i;
const FIX_BRANCH = /^(?:bug|hot)?fix\//i;

async function specBlocks({ checkout }: Project): Promise<MarkdownBlock[]> {
  const spec = await branchSpec(checkout);
  return parseMarkdownBlocks((spec && (await checkout?.read(spec.document))) ?? '');
}

async function specHeading(project: Project, run: WorkflowRun): Promise<string | undefined> {
  const heading = (await specBlocks(project)).find(({ kind, depth }) => kind === 'heading' && depth === 1);
  const text = heading?.text.replace(DOCUMENT_LABEL, '') ?? '';
  // The template's heading is made of the request's first words, without their punctuation. A drafted spec had no template.
  const isFromRequest = run.change && !hasModifiers(run.state, [DRAFTED]) && slugify(text) === topicSlug(run);
  return isFromRequest || SLUG.test(text) || /^\[.*\]$/.test(text) ? undefined : text;
}

/** One line without secrets: the intent's title, else the spec's heading, else the request's first sentence. */
export async function changeTitle(project: Project, run: WorkflowRun): Promise<string> {
  // Masked before it is cut, as half of a secret may not be recognised.
  const request = async () =>
    (await sanitizeForPublishing(run.change?.trim().split(/\n\s*\n/)[0] ?? '')).split(
      /(?<=\p{L}{3}[.?!]) (?=\p{Lu})/u,
    )[0];
  const branchWords = async () =>
    (await project.checkout?.head())?.branch?.replace(/^.*\/|\b\d+-/g, '').replace(/[-_]+/g, ' ');
  const title =
    readIntent(project, run)?.title ||
    (await specHeading(project, run)) ||
    (await request()) ||
    taskTitlesOf(run)[0] ||
    (await branchWords()) ||
    run.workflow.name;
  return sanitizeForPublishing(withoutTaskKind(title));
}

/** Paragraphs that say what the change is for: the intent's goal, else the request and the spec's reason. */
export async function changeSummary(project: Project, run: WorkflowRun): Promise<string[]> {
  const goal = readIntent(project, run)?.goal;
  if (goal) return [goal];
  const blocks = await specBlocks(project);
  // A spec with no such heading gives its reason under its title.
  const at = Math.max(
    blocks.findIndex(({ kind, text }) => kind === 'heading' && PURPOSE_HEADING.test(text)),
    0,
  );
  const [heading, next] = [blocks[at], blocks[at + 1]];
  const purpose =
    heading && next?.kind === 'paragraph' && (at > 0 || /\.$/.test(next.text)) && isNestedUnder(heading, next)
      ? [next.text]
      : [];
  return [run.change ? withoutTaskKind(run.change) : await changeTitle(project, run), ...purpose];
}

/** The paths without specs and task lists, which every change has. Source comes first. */
export function significantPaths(checkout: Checkout, paths: string[]): string[] {
  const { files: taskLists } = checkout.policy.tasks;
  const rest = paths.filter((path) => checkout.classOf(path) !== 'spec' && !taskLists.includes(path));
  const source = rest.filter((path) => checkout.classOf(path) === 'source');
  return source.length ? source : rest;
}

/** The type of a commit or a branch: by the tags of its `tasks` if all have one, else by its files, titles and branch. */
export async function changeType(
  checkout: Checkout,
  { titles, tasks, paths }: { titles: string[]; tasks: string[]; paths: string[] },
): Promise<ChangeType> {
  const kinds = new Set(tasks.map(taskKind));
  if (kinds.size && !kinds.has('behaviour'))
    return kinds.has('refactor') ? 'refactor' : kinds.has('tests') ? 'test' : 'docs';
  const classes = significantPaths(checkout, paths).map((path) => checkout.classOf(path));
  if (classes.every((it) => it === 'docs' || it === 'test')) return classes.includes('test') ? 'test' : 'docs';
  const { branch = '' } = await checkout.head();
  if (isRefactoringBranch(branch)) return 'refactor';
  return FIX_BRANCH.test(branch) || titles.some((title) => FIX_TITLE.test(title)) ? 'fix' : 'feat';
}

export const taskTitlesOf = ({ state }: WorkflowRun): string[] =>
  Object.values(state.tasks ?? {}).flatMap((tasks) => tasks.map(({ title }) => title));

/** The branch as a whole. */
export async function describeBranch(project: Project, run: WorkflowRun) {
  const checkout = project.requireCheckout();
  const [title, paths] = [await changeTitle(project, run), (await changedFiles(checkout)).map(({ path }) => path)];
  const type = await changeType(checkout, { titles: [title], tasks: taskTitlesOf(run), paths });
  return { title, type, paths: significantPaths(checkout, paths) };
}
