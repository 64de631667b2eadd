// What a loop checks before it spends anything.

import { Refused } from '../base/errors.ts';
import { describe, type Problem, run } from '../base/problem.ts';
import { inert, sample } from '../base/text.ts';
import { describeOldFailures } from '../checks/before-start.ts';
import { Checks } from '../checks/checks.ts';
import { runLine } from '../checks/run-line.ts';
import { outsideSession } from '../client/headless.ts';
import { installProblems } from '../doctor/install.ts';
import type { Project } from '../project/project.ts';
import { standingOf } from '../project/standing.ts';
import { uncommittedPaths } from '../repo/uncommitted.ts';
import { findCiScan } from '../secrets/ci-scan.ts';

const ANSWER_SECONDS = 60;

/** The first line that a command prints, or undefined if it fails. */
async function answerOf({ root, workspace }: Project, line: string): Promise<string | undefined> {
  let output = '';
  const onOutput = (text: string) => {
    output += text;
  };
  const { exitCode } = await runLine(line, {
    cwd: root,
    env: outsideSession(workspace.caller.env),
    seconds: ANSWER_SECONDS,
    onOutput,
  });
  return exitCode === 0 ? (output.split('\n')[0] ?? '') : undefined;
}

export async function versionsOf(project: Project, programs: string[]): Promise<Record<string, string>> {
  const found = await Promise.all(
    programs.map(async (program) => [program, await answerOf(project, `${program} --version`)]),
  );
  return Object.fromEntries(found.filter(([, version]) => version !== undefined));
}

async function clientProblems(project: Project): Promise<Problem[]> {
  if ((await answerOf(project, 'command -v claude')) === undefined)
    return [{ problem: 'claude is not on PATH.', next: 'install Claude Code' }];
  const loggedIn = (await answerOf(project, 'claude auth status')) !== undefined;
  return [
    ...(loggedIn ? [] : [{ problem: 'Claude Code is not logged in.', next: run('claude', 'auth', 'login') }]),
    ...(await installProblems(project)),
    ...(standingOf(project).off
      ? [{ problem: 'strut is off, so nothing would hold the agents.', next: run('strut', 'on') }]
      : []),
  ];
}

async function pullRequestProblems(project: Project): Promise<Problem[]> {
  const checkout = project.requireCheckout();
  const { worktree } = checkout;
  const without = 'or set `loop.open_pr: false`';
  const problems: Problem[] = [];
  if (!(await checkout.branch()).remote)
    problems.push({ problem: 'The repository has no remote.', next: `add one, ${without}` });
  if ((await answerOf(project, 'gh auth status')) === undefined) {
    problems.push({
      problem: 'gh is missing or not logged in.',
      next: `install it and ${run('gh', 'auth', 'login')}, ${without}`,
    });
  }
  const { mode, require_ci } = project.policy.gates['secret-scan'] ?? {};
  const paths = await worktree.git.fields(['ls-tree', '-r', '-z', '--name-only', 'HEAD']);
  if (
    mode !== 'off' &&
    require_ci !== false &&
    !(await findCiScan({ paths, read: (path) => worktree.textAt('HEAD', path) }))
  ) {
    problems.push({
      problem: 'No committed CI file runs a secret scan.',
      next: `${run('strut', 'init')}, and commit what it writes`,
    });
  }
  return problems;
}

function refuse(problems: Problem[]): void {
  if (problems.length)
    throw new Refused(['The loop cannot start, and has spent nothing.', ...problems.map(describe)].join('\n'));
}

export async function checkTools(project: Project, needsClient: boolean): Promise<void> {
  const forPullRequest = project.policy.loop.open_pr ? await pullRequestProblems(project) : [];
  refuse([...(needsClient ? await clientProblems(project) : []), ...forPullRequest]);
}

/** In the loop's own worktree. A test that fails already holds nothing up, but a check that fails as a whole would. */
export async function checkBaseline(project: Project, signal: AbortSignal): Promise<void> {
  const [result] = await new Checks(project).verify(['test'], { signal });
  const problem = result?.problem?.problem;
  if (problem)
    refuse([
      {
        problem: `The tests do not pass before any change. ${problem}`,
        next: 'make them pass and commit that, then go on',
      },
    ]);
}

/** What the loop leaves alone in the person's checkout `home`, and which tests fail before it has changed anything. */
export async function openingNotices(home: Project, project: Project): Promise<string[]> {
  const theirs = await uncommittedPaths(home.requireCheckout().worktree);
  const oldFailures = (await new Checks(project).standing('test')).evidence?.oldFailures;
  return [
    ...(theirs.length
      ? [`The loop starts from your last commit, and leaves alone your uncommitted ${sample(theirs, 10)}.`]
      : []),
    ...(oldFailures ? [describeOldFailures(oldFailures)] : []),
  ].map(inert);
}
