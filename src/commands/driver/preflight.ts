// What would keep a run from ending in a pull request. It is checked before any agent is paid for.

import type { Project } from '../../project/project.ts';
import { formatProblem, run } from '../../shared/problem.ts';
import { findCiScan } from '../../shared/secrets/ci-scan.ts';
import { ghProblems } from '../../workflow/actions/gh.ts';

async function ciScanProblems(project: Project): Promise<string[]> {
  const { worktree } = project.requireCheckout();
  const { mode, require_ci } = project.policy.gates['secret-scan'] ?? {};
  if (mode === 'off' || !require_ci) return [];
  const paths = await worktree.git.fields(['ls-tree', '-r', '-z', '--name-only', 'HEAD'], { tolerate: [128] });
  if (await findCiScan({ paths, read: (path) => worktree.textAt('HEAD', path) })) return [];
  const next = `${run('strut', 'init')}, and commit what it writes`;
  return [formatProblem({ problem: 'No committed CI file runs a secret scan.', next })];
}

/** Each is "PROBLEM. Next: FIX". */
export async function pullRequestProblems(project: Project): Promise<string[]> {
  if (!project.checkout) return [formatProblem({ problem: 'This is not a git repository.', next: run('git', 'init') })];
  return [...(await ghProblems(project)), ...(await ciScanProblems(project))];
}
