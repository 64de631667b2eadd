// What a loop checks before it spends anything.

import { withoutSessionEnv } from '../../hook/claude-code/headless.ts';
import { activeOverrides } from '../../project/active-overrides.ts';
import type { Project } from '../../project/project.ts';
import { uncommittedPaths } from '../../project/repo/uncommitted.ts';
import { Refused } from '../../shared/errors.ts';
import { formatProblem, type Problem, run } from '../../shared/problem.ts';
import { findCiScan } from '../../shared/secrets/ci-scan.ts';
import { sample, terminalSafe } from '../../shared/text.ts';
import { describePreexistingFailures } from '../../workflow/checks/base-notices.ts';
import { Checks } from '../../workflow/checks/checks.ts';
import { spawnBash } from '../../workflow/checks/spawn-bash.ts';
import { installProblems } from '../doctor/install.ts';

const ANSWER_SECONDS = 60;

/** The first line that a command prints, or undefined if it fails. */
async function answerOf({ root, caller }: Project, line: string): Promise<string | undefined> {
  let output = '';
  const onOutput = (text: string) => {
    output += text;
  };
  const { exitCode } = await spawnBash(line, {
    cwd: root,
    env: withoutSessionEnv(caller.env),
    seconds: ANSWER_SECONDS,
    onOutput,
  });
  return exitCode === 0 ? (output.split('\n')[0] ?? '') : undefined;
}

export async function programVersions(project: Project, programs: string[]): Promise<Record<string, string>> {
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
    ...(activeOverrides(project).off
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
    throw new Refused(['The loop cannot start, and has spent nothing.', ...problems.map(formatProblem)].join('\n'));
}

export async function assertLoopPrerequisites(project: Project, needsClient: boolean): Promise<void> {
  const forPullRequest = project.policy.loop.open_pr ? await pullRequestProblems(project) : [];
  refuse([...(needsClient ? await clientProblems(project) : []), ...forPullRequest]);
}

/** In the loop's own worktree. A test that fails already holds nothing up, but a check that fails as a whole would. */
export async function assertBaselinePasses(project: Project, signal: AbortSignal): Promise<void> {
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
export async function loopStartNotices(home: Project, project: Project): Promise<string[]> {
  const theirs = await uncommittedPaths(home.requireCheckout().worktree);
  const oldFailures = (await new Checks(project).status('test')).evidence?.oldFailures;
  return [
    ...(theirs.length
      ? [`The loop starts from your last commit, and leaves alone your uncommitted ${sample(theirs, 10)}.`]
      : []),
    ...(oldFailures ? [describePreexistingFailures(oldFailures)] : []),
  ].map(terminalSafe);
}
