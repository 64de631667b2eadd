import { Refused } from '../base/errors.ts';
import { type Problem, run } from '../base/problem.ts';
import { commandLine } from '../base/text.ts';
import { Checks } from '../checks/checks.ts';
import type { Checkout } from '../repo/checkout.ts';
import { excludeFromGit } from '../repo/start-branch.ts';
import { tasksNamedIn } from '../repo/tasks/tasks.ts';
import { commitLine, ownChanges } from '../repo/uncommitted.ts';
import type { Action, ActionContext } from '../workflow/action.ts';
import { putFile } from '../workflow/contracts/pipeline-files.ts';
import { isOn, PIPELINE } from '../workflow/outputs.ts';
import { failureOf, pushLine } from './commands.ts';
import { Gh } from './gh.ts';
import { bodyWith } from './pr-body.ts';
import { renderReport } from './report.ts';
import { clipped, publishable, titleOf } from './run-facts.ts';
import { recordOf } from './run-record.ts';

const BODY_FILE = `${PIPELINE}/pr-body.md`;
const MAX_TITLE = 200;
const MAX_TITLE_IDS = 5;

/** Led by the ids of the run's tasks, else by the list's likeliest. */
async function titleFor({ project, running }: ActionContext, checkout: Checkout): Promise<string> {
  const title = clipped(await publishable(titleOf(project, running.stored)), MAX_TITLE);
  const named = (await checkout.tasks())?.tasks.filter((task) => task.named) ?? [];
  if (tasksNamedIn(title, named).length) return title;
  const worked = named.filter(({ id }) => running.stored.state.visits.some(({ task }) => task === id));
  const likely = [
    ...tasksNamedIn((await checkout.branch()).name ?? '', named),
    ...named.filter(({ state }) => state !== 'done'),
    ...named,
  ];
  const ids = (worked.length ? worked.slice(0, MAX_TITLE_IDS) : likely.slice(0, 1)).map(({ id }) => id);
  return `${ids.join(' ')} ${title}`.trim();
}

/** gh aims at the default branch, which is wrong for a branch that left another protected one, such as `develop`. */
async function baseFlag(checkout: Checkout, remote: string): Promise<string[]> {
  const base = await checkout.base();
  const args = ['for-each-ref', '--format=%(refname)', `--contains=${base}`, `refs/remotes/${remote}`];
  const holders: string[] = [];
  for (const ref of base ? (await checkout.worktree.git.text(args)).split('\n') : []) {
    const name = ref.slice(`refs/remotes/${remote}/`.length);
    if (name && (await checkout.isProtected(name))) holders.push(name);
  }
  return holders.length === 1 ? ['--base', ...holders] : [];
}

/** The body vouches for what is pushed, and a commit hook may have changed the code since the step's gate was met. */
async function unvouched({ project, running }: ActionContext, head: string): Promise<Problem[]> {
  const checks = new Checks(project);
  if ((await checks.codeHash()) === (await checks.codeHash(head))) {
    return [...(await running.unmetGate()), ...(await checks.unmet(running.current.completion?.require_checks ?? []))];
  }
  const next = `run \`${commitLine('WHAT', await ownChanges(project.requireCheckout()))}\`, then ${running.completing}`;
  return [{ problem: 'Some code is not committed, and would be missing from the pull request.', next }];
}

export const openPr: Action = async (context) => {
  const { project, running, judge } = context;
  const { stored, completing } = running;
  const checkout = project.requireCheckout();
  const { name, isProtected, remote } = await checkout.branch();
  const { commit } = await checkout.head();
  if (!name || !commit || isProtected)
    throw new Refused(
      `A pull request needs a work branch. Next: ${run('strut', 'branch', 'NAME')}, then ${completing}`,
    );
  if (!remote)
    throw new Refused(
      `The repository has no remote. Next: ask the person for its URL, ${run('git', 'remote', 'add', 'origin', 'URL')}, then ${completing}`,
    );
  const stale = await unvouched(context, commit);
  if (stale.length) return { problems: stale };

  const gh = new Gh(project, completing);
  const open = await gh.openFor(name, (await checkout.worktree.config()).get(`remote.${remote}.url`) ?? '');
  const draft = isOn(stored.state, ['draft']) ? ['--draft'] : [];
  const request = open
    ? ['edit', open.url]
    : ['create', '--title', await titleFor(context, checkout), ...(await baseFlag(checkout, remote)), ...draft];
  const args = ['pr', ...request, '--body-file', BODY_FILE];
  const push = pushLine(remote, name);
  const problems = await judge(`${push} && ${commandLine('gh', ...args)}`);
  if (problems.length) return { problems };

  const report = await renderReport(await recordOf(project, stored));
  excludeFromGit(checkout.worktree, `/${PIPELINE}/`);
  putFile(project, BODY_FILE, bodyWith(report, open?.body));
  const failure = await failureOf(project, push);
  if (failure) {
    const behind = `If the remote's branch has moved on, ${run('git', 'pull', '--no-rebase', remote, name)} first`;
    throw new Refused(`git push ${failure} Next: mend what it reports, then ${completing}. ${behind}`);
  }
  const printed = await gh.run(args);
  const url = open?.url ?? printed.split('\n').at(-1);
  await project.audit({
    kind: 'pr',
    summary: `${open ? 'updated' : 'opened'} ${url}`,
    detail: { branch: name, commit },
  });
  return { result: url };
};
