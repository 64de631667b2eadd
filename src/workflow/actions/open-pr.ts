import type { Checkout } from '../../project/repo/checkout.ts';
import { excludeFromGit } from '../../project/repo/start-branch.ts';
import { branchTasks, tasksMentionedIn } from '../../project/repo/tasks/branch-tasks.ts';
import { agentChanges, commitCommandLine } from '../../project/repo/uncommitted.ts';
import { Refused } from '../../shared/errors.ts';
import { type Problem, run } from '../../shared/problem.ts';
import { shellJoin } from '../../shared/text.ts';
import type { ActiveRun } from '../active-run.ts';
import { writePipelineFile } from '../contracts/pipeline-files.ts';
import { hasModifiers, PIPELINE_DIR } from '../outputs.ts';
import { unmetProof } from '../requirements/unmet-proof.ts';
import type { StepAction, StepActionContext } from '../step-action.ts';
import { ensureProof } from './checks.ts';
import { formatSubject, readCommitStyle } from './commit-style/subject.ts';
import { describeBranch } from './describe-change.ts';
import { GitHubCli, ghProblems, ghRefusal, updateBodyArguments } from './gh.ts';
import { pushCommand, tryGitCommand } from './git-commands.ts';
import { mergePrBody } from './pr-body.ts';
import { readPrTemplate, withReportRegions } from './pr-template.ts';
import { reportSections } from './render-summary.ts';
import { buildRunSummary } from './run-summary.ts';

const BODY_FILE = `${PIPELINE_DIR}/pr-body.md`;
const MAX_TITLE = 100;
const MAX_TITLE_IDS = 3;

/** The ids of the run's tasks, or the likeliest id, as `pr-per-task` wants one in the title. None if `title` names a task. */
async function taskIdsFor(title: string, { stored }: ActiveRun, checkout: Checkout): Promise<string[]> {
  const named = (await branchTasks(checkout))?.tasks.filter((task) => task.hasExplicitId) ?? [];
  if (tasksMentionedIn(title, named).length) return [];
  const worked = named.filter(({ id }) => stored.state.visits.some(({ task }) => task === id));
  const likely = [
    ...tasksMentionedIn((await checkout.branch()).name ?? '', named),
    ...named.filter(({ state }) => state !== 'done'),
    ...named,
  ];
  return (worked.length ? worked.slice(0, MAX_TITLE_IDS) : likely.slice(0, 1)).map(({ id }) => id);
}

/** gh targets the default branch, which is wrong if the work began on another branch, such as `develop` or a stack's parent. */
async function baseFlag(checkout: Checkout, remote: string): Promise<string[]> {
  const parent = (await checkout.parent())?.name;
  if (parent && (await checkout.worktree.refs()).has(`refs/remotes/${remote}/${parent}`)) return ['--base', parent];
  const base = await checkout.trunkBase();
  const args = ['for-each-ref', '--format=%(refname)', `--contains=${base}`, `refs/remotes/${remote}`];
  const containing: string[] = [];
  for (const ref of base ? (await checkout.worktree.git.text(args)).split('\n') : []) {
    const name = ref.slice(`refs/remotes/${remote}/`.length);
    if (name && (await checkout.isProtected(name))) containing.push(name);
  }
  return containing.length === 1 ? ['--base', ...containing] : [];
}

/** The arguments of `gh` that open the pull request, and the body into which the report goes. */
async function newPullRequest({ project, activeRun }: StepActionContext, remote: string) {
  const checkout = project.requireCheckout();
  const change = await describeBranch(project, activeRun.stored);
  const style = await readCommitStyle(checkout);
  const titleWith = (ids: string[]) => formatSubject(style, { ...change, ids }, MAX_TITLE).subject;
  const title = titleWith(await taskIdsFor(titleWith([]), activeRun, checkout));
  const draft = hasModifiers(activeRun.stored.state, ['draft']) ? ['--draft'] : [];
  const template = await readPrTemplate(checkout, change.type);
  return {
    args: ['pr', 'create', '--title', title, ...(await baseFlag(checkout, remote)), ...draft, '--body-file', BODY_FILE],
    body: template && withReportRegions(template),
  };
}

/** As for a gate, these name the step to go back to, and do not send the run there. */
function proofProblemsOf(activeRun: ActiveRun): Promise<Problem[]> {
  const [inspector, step, { state }] = [activeRun.inspector(), activeRun.currentStep, activeRun.stored];
  return unmetProof({ inspector, step, state, phase: 'gate' }, `Step ${step.id} needs a proof.`);
}

/** Why the gates refuse the line. If one wants a proof, it is made here, as the workflow may have no step for that. */
async function refusalsOf(line: string, context: StepActionContext): Promise<Problem[]> {
  const { activeRun, checkCommand } = context;
  const wantsProof = ({ gate }: { gate?: string }) => gate === 'proof';
  const refusals = await checkCommand(line);
  if (!refusals.some(wantsProof)) return refusals;
  await ensureProof(context);
  const remaining = await checkCommand(line);
  const unproved = remaining.some(wantsProof) ? await proofProblemsOf(activeRun) : [];
  return unproved.length ? [...remaining.filter((refusal) => !wantsProof(refusal)), ...unproved] : remaining;
}

/** The body reports checks of the pushed code, so they are tested again: a commit hook may have changed that code. */
async function uncheckedCodeProblems({ project, activeRun }: StepActionContext, head: string): Promise<Problem[]> {
  const checks = activeRun.inspector().checks();
  const { require_checks = [], require_proof } = activeRun.currentStep.completion ?? {};
  if ((await checks.codeHash()) === (await checks.codeHash(head))) {
    const unproved = require_proof ? await proofProblemsOf(activeRun) : [];
    return [...(await activeRun.unmetGate()), ...(await checks.problems(require_checks)), ...unproved];
  }
  const next = `run \`${commitCommandLine('WHAT', await agentChanges(project.requireCheckout()))}\`, then ${activeRun.completeInstruction}`;
  return [{ problem: 'Some code is not committed, and would be missing from the pull request.', next }];
}

/** Pushes the branch and opens its pull request, or updates the one that is open. */
export const openPrAction: StepAction = async (context) => {
  const { project, activeRun } = context;
  const { stored, completeInstruction: retry } = activeRun;
  const checkout = project.requireCheckout();
  const { name, isProtected, remote } = await checkout.branch();
  const { commit } = await checkout.head();
  if (!name || !commit || isProtected)
    throw new Refused(`A pull request needs a work branch. Next: ${run('strut', 'branch', 'NAME')}, then ${retry}`);
  const unreachable = await ghProblems(project);
  if (unreachable.length || !remote) throw ghRefusal(unreachable.join('\n'), retry);
  const unchecked = await uncheckedCodeProblems(context, commit);
  if (unchecked.length) return { problems: unchecked };

  const gh = new GitHubCli(project, retry);
  const open = await gh.findOpenPullRequest(name);
  const { args, body } = open
    ? { args: updateBodyArguments(open, BODY_FILE), body: open.body }
    : await newPullRequest(context, remote);
  const push = pushCommand(remote, name);
  const problems = await refusalsOf(`${push} && ${shellJoin('gh', ...args)}`, context);
  if (problems.length) return { problems };

  const report = await reportSections(await buildRunSummary(project, stored, activeRun.inspector().checks()));
  excludeFromGit(checkout.worktree, `/${PIPELINE_DIR}/`);
  writePipelineFile(project, BODY_FILE, mergePrBody(report, body));
  const failure = await tryGitCommand(project, push);
  if (failure) {
    const behind = `If the remote's branch has moved on, ${run('git', 'pull', '--no-rebase', remote, name)} first`;
    throw new Refused(`git push ${failure} Next: fix what it reports, then ${retry}. ${behind}`);
  }
  const printed = await gh.run(args);
  const url = open?.url ?? printed.split('\n').at(-1);
  const summary = `${open ? 'updated' : 'opened'} ${url}`;
  await project.audit({ kind: 'pr', summary, detail: { branch: name, commit } });
  return { result: url };
};
