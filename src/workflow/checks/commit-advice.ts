import type { Project } from '../../project/project.ts';
import type { Problem } from '../../shared/problem.ts';
import { sample, shellJoin } from '../../shared/text.ts';
import type { CodeVersion } from './code-version.ts';

/** The command that leads to a checkout of a commit, and the command that leads back. */
async function switchCommands(project: Project, revision: string, commit: string) {
  const { git, root } = project.requireCheckout().worktree;
  const format = '--format=%(refname:lstrip=2)%00%(worktreepath)';
  const listed = await git.text(['for-each-ref', format, '--points-at', commit, 'refs/heads']);
  const branches = listed.split('\n').map((line) => line.split('\0'));
  const [branch, worktree] = branches.find(([name]) => name === revision) ?? branches[0] ?? [];
  // Git will not switch to a branch that another worktree has checked out.
  if (worktree) return { there: shellJoin('cd', worktree), back: shellJoin('cd', root) };
  return { there: shellJoin('git', 'switch', ...(branch ? [branch] : ['--detach', commit])), back: 'git switch -' };
}

/**
 * `strut verify` checks the files on disk, so the advice for a problem with a commit must first check that commit out.
 * If the next step is only to run a check, `command` runs it, and the advice becomes one command line.
 */
export async function adviceForCommit(
  project: Project,
  { problem, next }: Problem,
  command: string | undefined,
  revision: string,
  atCommit: CodeVersion,
  onDisk: CodeVersion,
): Promise<Problem> {
  const { commit = revision } = atCommit;
  if (atCommit.hash() === onDisk.hash()) return { problem, next };
  if (commit === (await project.checkout?.worktree.head())?.commit) {
    const files = sample(onDisk.pathsDifferingFrom(atCommit));
    return { problem: `${problem} First commit or stash the changes to ${files}.`, next };
  }
  const { there, back } = await switchCommands(project, revision, commit);
  return {
    problem: `${problem} A run counts for ${revision} only if it is checked out with no uncommitted code.`,
    next: command ? `run \`${there} && ${command} && ${back}\`` : `run \`${there}\`, then ${next}`,
  };
}
