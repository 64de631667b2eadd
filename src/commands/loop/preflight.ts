// What a loop checks before it spends anything.

import { withoutSessionEnv } from '../../hook/claude-code/headless.ts';
import { activeOverrides } from '../../project/active-overrides.ts';
import type { Project } from '../../project/project.ts';
import { uncommittedPaths } from '../../project/repo/uncommitted.ts';
import { Refused } from '../../shared/errors.ts';
import { formatProblem, type Problem, run } from '../../shared/problem.ts';
import { sample, terminalSafe } from '../../shared/text.ts';
import { describePreexistingFailures } from '../../workflow/checks/base-notices.ts';
import { Checks } from '../../workflow/checks/checks.ts';
import { spawnBash } from '../../workflow/checks/spawn-bash.ts';
import { installProblems } from '../doctor/install.ts';
import { pullRequestProblems } from '../driver/preflight.ts';

const TIMEOUT_SECONDS = 60;

/** The first line that a command prints, or undefined if it fails. */
async function firstLineOf({ root, caller }: Project, line: string): Promise<string | undefined> {
  const chunks: string[] = [];
  const options = { cwd: root, env: withoutSessionEnv(caller.env), seconds: TIMEOUT_SECONDS };
  const { exitCode } = await spawnBash(line, { ...options, onOutput: (text) => chunks.push(text) });
  return exitCode === 0 ? chunks.join('').split('\n')[0] : undefined;
}

export async function programVersions(project: Project, programs: string[]): Promise<Record<string, string>> {
  const found = await Promise.all(
    programs.map(async (program) => [program, await firstLineOf(project, `${program} --version`)]),
  );
  return Object.fromEntries(found.filter(([, version]) => version !== undefined));
}

async function clientProblems(project: Project): Promise<Problem[]> {
  if ((await firstLineOf(project, 'command -v claude')) === undefined)
    return [{ problem: 'claude is not on PATH.', next: 'install Claude Code' }];
  const problems: Problem[] = [];
  if ((await firstLineOf(project, 'claude auth status')) === undefined)
    problems.push({ problem: 'Claude Code is not logged in.', next: run('claude', 'auth', 'login') });
  problems.push(...(await installProblems(project)));
  if (activeOverrides(project).off)
    problems.push({ problem: 'strut is off, so no gate would check the agents.', next: run('strut', 'on') });
  return problems;
}

function refuseIfAny(problems: string[]): void {
  if (problems.length) throw new Refused(['The loop cannot start, and has spent nothing.', ...problems].join('\n'));
}

export async function assertLoopPrerequisites(project: Project, needsClient: boolean): Promise<void> {
  const forPullRequest = project.policy.loop.open_pr ? await pullRequestProblems(project) : [];
  const orSkip = forPullRequest.length ? ['To end without a pull request, set `loop.open_pr: false`.'] : [];
  refuseIfAny([...(needsClient ? await clientProblems(project) : []).map(formatProblem), ...forPullRequest, ...orSkip]);
}

/**
 * Runs the tests in the loop's worktree. Single tests that already fail are tolerated, but a test command that fails as
 * a whole would block every step.
 */
export async function assertBaselinePasses(project: Project, signal: AbortSignal): Promise<void> {
  const [result] = await new Checks(project).verify(['test'], { signal });
  const problem = result?.problem?.problem;
  const next = 'make them pass and commit that, then go on';
  if (problem) refuseIfAny([formatProblem({ problem: `The tests do not pass before any change. ${problem}`, next })]);
}

/** Tells the person which uncommitted files in `home` the loop ignores, and which tests failed before it began. */
export async function loopStartNotices(home: Project, project: Project): Promise<string[]> {
  const uncommitted = await uncommittedPaths(home.requireCheckout().worktree);
  const oldFailures = (await new Checks(project).status('test')).evidence?.oldFailures;
  const leftAlone = `The loop starts from your last commit, and leaves alone your uncommitted ${sample(uncommitted, 10)}.`;
  const notices = uncommitted.length ? [leftAlone] : [];
  if (oldFailures) notices.push(describePreexistingFailures(oldFailures));
  return notices.map(terminalSafe);
}
