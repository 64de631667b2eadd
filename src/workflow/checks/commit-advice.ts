import type { Project } from '../../project/project.ts';
import type { Problem } from '../../shared/problem.ts';
import { sample, shellJoin } from '../../shared/text.ts';
import type { CheckableCode } from './checkable-code.ts';

/** The commands that lead to a commit's files, and back. */
async function routeTo(project: Project, revision: string, commit: string): Promise<[there: string[], back: string[]]> {
  const { git, root } = project.requireCheckout().worktree;
  const format = '--format=%(refname:lstrip=2)%00%(worktreepath)';
  const listed = await git.text(['for-each-ref', format, '--points-at', commit, 'refs/heads']);
  const branches = listed.split('\n').map((line) => line.split('\0'));
  const [branch, worktree] = branches.find(([name]) => name === revision) ?? branches[0] ?? [];
  // Git will not switch to a branch that another worktree has checked out.
  if (worktree)
    return [
      ['cd', worktree],
      ['cd', root],
    ];
  return [
    ['git', 'switch', ...(branch ? [branch] : ['--detach', commit])],
    ['git', 'switch', '-'],
  ];
}

/** `strut verify` checks the files on disk, so the advice for a commit must first put its content there. */
export async function adviceForCommit(
  project: Project,
  { problem, next }: Problem,
  revision: string,
  code: CheckableCode,
  here: CheckableCode,
): Promise<Problem> {
  const { commit = revision } = code.version;
  if (code.version.hash() === here.version.hash()) return { problem, next };
  if (commit === (await project.checkout?.worktree.head())?.commit) {
    const files = sample(here.version.pathsDifferingFrom(code.version));
    return { problem: `${problem} First commit or stash the changes to ${files}.`, next };
  }
  const [there, back] = (await routeTo(project, revision, commit)).map((words) => shellJoin(...words));
  const command = /^run `(.+)`$/.exec(next)?.[1];
  return {
    problem: `${problem} A run counts for ${revision} only with no uncommitted code beside it.`,
    next: command ? `run \`${there} && ${command} && ${back}\`` : `run \`${there}\`, then ${next}`,
  };
}
