// Which commits a CI job is about, however it has checked them out.

import { branchNameOfRef } from '../../project/repo/branch.ts';
import type { Worktree } from '../../project/repo/worktree.ts';
import { BadInput } from '../../shared/errors.ts';
import { run } from '../../shared/problem.ts';
import { splitLines } from '../../shared/text.ts';

export interface CommitRange {
  /** The commit that `--base` names. */
  base: string;
  /** Where the range left the base, or last merged it. */
  mergeBase: string;
  tip: string;
  commits: number;
  branch?: string;
  /** The commits may have been made on that very branch, not in a fork, and are not on their way to another. */
  isDirectToBranch: boolean;
}

/** For each service, the source of a pull request comes before the branch that was pushed. */
const BRANCH_VARIABLES = [
  ['GITHUB_HEAD_REF', 'GITHUB_REF'],
  ['CI_MERGE_REQUEST_SOURCE_BRANCH_NAME', 'CI_COMMIT_BRANCH'], // GitLab
  ['SYSTEM_PULLREQUEST_SOURCEBRANCH', 'BUILD_SOURCEBRANCH'], // Azure
  ['TRAVIS_PULL_REQUEST_BRANCH', 'TRAVIS_BRANCH'],
  ['BITBUCKET_BRANCH', 'BUILDKITE_BRANCH', 'CIRCLE_BRANCH', 'DRONE_SOURCE_BRANCH'],
  ['CHANGE_BRANCH', 'BRANCH_NAME'], // Jenkins
].flat();

const DEEPEN = `${run('git', 'fetch', '--unshallow')} first, or check out in full (GitHub: \`fetch-depth: 0\`; GitLab: \`GIT_DEPTH: 0\`)`;

/** A fork's branch may come as `owner:name`. A tag or a pull request's own ref names no branch. */
function branchInEnvironment({ git: { env } }: Worktree): string | undefined {
  const names = BRANCH_VARIABLES.map((variable) => branchNameOfRef(env[variable]?.replace(/^.*:/, '') ?? ''));
  return names.find((name) => name && !name.startsWith('refs/'));
}

async function branchCheckedOut(worktree: Worktree, tip: string): Promise<string | undefined> {
  const here = [...(await worktree.refs())].filter(([, { commit, target }]) => commit === tip && !target);
  const names = [...new Set(here.map(([ref]) => branchNameOfRef(ref)))];
  return (await worktree.head()).branch ?? (names.length === 1 ? names[0] : undefined);
}

/** CI seldom has a local `main`, so the remote's stands in for it. */
async function resolveBase(worktree: Worktree, given: string, isShallow: boolean) {
  for (const name of [given, `origin/${given}`]) {
    const commit = await worktree.resolve(name);
    if (!commit) continue;
    const ref = await worktree.git.text(['rev-parse', '--verify', '--symbolic-full-name', '--end-of-options', name]);
    return { base: commit, baseBranch: ref === branchNameOfRef(ref) ? undefined : branchNameOfRef(ref) };
  }
  const branch = given.replace(/^(refs\/)?(heads\/|(remotes\/)?origin\/)/, '');
  const refspecs = /[~^]|^HEAD$/.test(given) ? [] : [`${branch}:refs/remotes/origin/${branch}`];
  const wanted = /^[0-9a-f]{40,}$/.test(given) ? [given] : refspecs;
  const fetch = run('git', 'fetch', ...(isShallow ? ['--unshallow'] : []), 'origin', ...wanted);
  const next = /^0*$/.test(branch)
    ? 'give the branch that the work goes into, such as `--base origin/main`'
    : `check its name, or ${fetch} first`;
  throw new BadInput(`The base "${given}" is no commit in this ${isShallow ? 'shallow ' : ''}clone. Next: ${next}`);
}

/** Throws if the clone could lack a commit of the range, since a missing commit would go unchecked. */
export async function findRange(worktree: Worktree, given: { base: string; branch?: string }): Promise<CommitRange> {
  const { git } = worktree;
  const isShallow = (await git.text(['rev-parse', '--is-shallow-repository'])) === 'true';
  const tip = await worktree.resolve('HEAD');
  if (!tip) throw new BadInput('HEAD is no commit yet. Next: check out the work to judge');
  const { base, baseBranch } = await resolveBase(worktree, given.base, isShallow);
  const [start, listed] = await Promise.all([
    worktree.mergeBase(tip, [base]),
    git.text(['rev-list', '--parents', tip, '--not', base, '--']),
  ]);
  const commits = splitLines(listed);
  // Git shows the commits at the edge of a shallow clone as having no parents.
  if (isShallow && (!start || commits.some((line) => !line.includes(' ')))) {
    throw new BadInput(`This clone is too shallow to hold all commits since ${given.base}. Next: ${DEEPEN}`);
  }
  if (!start)
    throw new BadInput(`HEAD shares no history with ${given.base}. Next: give the branch that this work started from`);

  const fromCi = given.branch ? undefined : branchInEnvironment(worktree);
  const branch = branchNameOfRef(given.branch ?? '') || fromCi || (await branchCheckedOut(worktree, tip));
  const isDirectToBranch = !fromCi && (baseBranch ?? branch) === branch;
  return { base, mergeBase: start, tip, commits: commits.length, branch, isDirectToBranch };
}
