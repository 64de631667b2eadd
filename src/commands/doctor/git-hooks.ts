// Hook managers write their files anew, and strut's lines then go without a word.
import { accessSync, constants } from 'node:fs';
import { resolve } from 'node:path';
import type { Project } from '../../project/project.ts';
import { run } from '../../shared/problem.ts';
import { planGitHooks } from '../init/git-hooks/git-hooks.ts';
import { GIT_HOOKS, PROGRAM_CONFIG_KEY } from '../init/git-hooks/script.ts';
import { type DoctorResult, fail, ok } from './result.ts';

export const GIT_HOOKS_CHECK = 'git hooks';

const UNJUDGED = 'so git lets commits or pushes through unjudged';
const PUT_BACK = `${run('strut', 'init', '--git-hooks')}; \`--remove-git-hooks\` instead says that you want none`;

function canRun(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Says nothing in a clone that never asked for them. */
export async function checkGitHooks(project: Project): Promise<DoctorResult[]> {
  if (!project.checkout) return [];
  const { git, root } = project.checkout.worktree;
  const program = await git.text(['config', '--local', '--default', '', '--get', PROGRAM_CONFIG_KEY]);
  if (!program) return [];
  const plan = await planGitHooks(project);
  const due = plan.filter(({ action }) => action !== 'keep');
  const putBack = async () => {
    for (const { apply } of due) await apply();
    return "Put strut's git hooks back.";
  };
  // Files that the team shares are not changed on the side.
  const repair = due.every(({ local }) => local) ? putBack : undefined;
  const failure = (cause: string) => [
    fail(GIT_HOOKS_CHECK, { problem: `${cause}, ${UNJUDGED}.`, next: PUT_BACK }, repair),
  ];

  const lost = plan.slice(0, GIT_HOOKS.length).flatMap(({ action, path }) => (action === 'keep' ? [] : path));
  if (lost.length) return failure(`strut's lines are missing, altered or not run in ${lost.join(' and ')}`);
  if (!canRun(program)) return failure(`${PROGRAM_CONFIG_KEY} names ${program}, which cannot be run`);

  // Under a manager, the file that holds the lines is not the one that git starts.
  const folder = resolve(root, await git.text(['rev-parse', '--git-path', 'hooks']));
  const idle = GIT_HOOKS.filter((hook) => !canRun(resolve(folder, hook)));
  if (!idle.length) return [ok(GIT_HOOKS_CHECK, `${GIT_HOOKS.join(' and ')} call strut`)];
  const problem = `${folder} has no ${idle.join(' or ')} that can be run, ${UNJUDGED}.`;
  return [fail(GIT_HOOKS_CHECK, { problem, next: "install your hook manager's hooks here, as `npx husky` does" })];
}
