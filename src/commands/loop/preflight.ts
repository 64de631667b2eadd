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

async function pullRequestProblems(project: Project): Promise<Problem[]> {
  const checkout = project.requireCheckout();
  const { worktree } = checkout;
  const orDisable = 'or set `loop.open_pr: false`';
  const problems: Problem[] = [];
  if (!(await checkout.branch()).remote)
    problems.push({ problem: 'The repository has no remote.', next: `add one, ${orDisable}` });
  if ((await firstLineOf(project, 'gh auth status')) === undefined) {
    const next = `install it and ${run('gh', 'auth', 'login')}, ${orDisable}`;
    problems.push({ problem: 'gh is missing or not logged in.', next });
  }
  const { mode, require_ci } = project.policy.gates['secret-scan'] ?? {};
  if (mode === 'off' || !require_ci) return problems;
  const paths = await worktree.git.fields(['ls-tree', '-r', '-z', '--name-only', 'HEAD']);
  if (await findCiScan({ paths, read: (path) => worktree.textAt('HEAD', path) })) return problems;
  const next = `${run('strut', 'init')}, and commit what it writes`;
  return [...problems, { problem: 'No committed CI file runs a secret scan.', next }];
}

function refuseIfAny(problems: Problem[]): void {
  if (problems.length)
    throw new Refused(['The loop cannot start, and has spent nothing.', ...problems.map(formatProblem)].join('\n'));
}

export async function assertLoopPrerequisites(project: Project, needsClient: boolean): Promise<void> {
  const forPullRequest = project.policy.loop.open_pr ? await pullRequestProblems(project) : [];
  refuseIfAny([...(needsClient ? await clientProblems(project) : []), ...forPullRequest]);
}

/**
 * Runs the tests in the loop's worktree. Single tests that already fail are tolerated, but a test command that fails as
 * a whole would block every step.
 */
export async function assertBaselinePasses(project: Project, signal: AbortSignal): Promise<void> {
  const [result] = await new Checks(project).verify(['test'], { signal });
  const problem = result?.problem?.problem;
  const next = 'make them pass and commit that, then go on';
  if (problem) refuseIfAny([{ problem: `The tests do not pass before any change. ${problem}`, next }]);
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
