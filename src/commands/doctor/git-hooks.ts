// Checks that git still calls strut. A hook manager that regenerates its files silently drops strut's lines.
import { resolve } from 'node:path';
import type { Project } from '../../project/project.ts';
import { run } from '../../shared/problem.ts';
import { planGitHooks } from '../init/git-hooks/git-hooks.ts';
import { GIT_HOOKS, PROGRAM_CONFIG_KEY } from '../init/git-hooks/script.ts';
import { type DoctorResult, fail, ok } from './result.ts';
import { isExecutableFile } from './runtime.ts';

export const GIT_HOOKS_CHECK = 'git hooks';

const CONSEQUENCE = 'so git lets commits or pushes through unchecked';
const ADVICE = `${run('strut', 'init', '--git-hooks')}, or \`strut init --remove-git-hooks\` if you do not want them`;

/** Gives no result in a clone where `strut init --git-hooks` was not run. */
export async function checkGitHooks(project: Project): Promise<DoctorResult[]> {
  if (!project.checkout) return [];
  const { git, root } = project.checkout.worktree;
  const program = await git.text(['config', '--local', '--default', '', '--get', PROGRAM_CONFIG_KEY]);
  if (!program) return [];
  const plan = await planGitHooks(project);
  const changes = plan.filter(({ action }) => action !== 'keep');
  const reinstall = async () => {
    for (const { apply } of changes) await apply();
    return "Put strut's git hooks back.";
  };
  // `--fix` changes only this clone's own files, never those that are committed and shared with the team.
  const repair = changes.every(({ local }) => local) ? reinstall : undefined;
  const failure = (cause: string) => [
    fail(GIT_HOOKS_CHECK, { problem: `${cause}, ${CONSEQUENCE}.`, next: ADVICE }, repair),
  ];

  const broken = plan.slice(0, GIT_HOOKS.length).flatMap(({ action, path }) => (action === 'keep' ? [] : path));
  if (broken.length) return failure(`strut's lines are missing, altered or not run in ${broken.join(' and ')}`);
  if (!isExecutableFile(program)) return failure(`${PROGRAM_CONFIG_KEY} names ${program}, which cannot be run`);

  // With a hook manager, git starts the manager's script, which is not the file that holds strut's lines.
  const folder = resolve(root, await git.text(['rev-parse', '--git-path', 'hooks']));
  const notRunnable = GIT_HOOKS.filter((hook) => !isExecutableFile(resolve(folder, hook)));
  if (!notRunnable.length) return [ok(GIT_HOOKS_CHECK, `${GIT_HOOKS.join(' and ')} call strut`)];
  const problem = `${folder} has no ${notRunnable.join(' or ')} that can be run, ${CONSEQUENCE}.`;
  return [fail(GIT_HOOKS_CHECK, { problem, next: "install your hook manager's hooks here, as `npx husky` does" })];
}
