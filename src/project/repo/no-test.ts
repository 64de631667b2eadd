// A person's word that a small change needs no spec and no new test. On their machine a grant holds it, and
// everywhere else a commit's trailers do.
import { devNull } from 'node:os';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import type { Project } from '../project.ts';
import { branchNameOfRef } from './branch.ts';
import { branchKey } from './branch-key.ts';
import type { Checkout } from './checkout.ts';
import { fitsLightSize } from './light-branch.ts';
import { NO_TEST_BRANCH_TRAILER, NO_TEST_TRAILER, strutTrailersOf, trailerValue } from './trailers.ts';
import type { Worktree } from './worktree.ts';

/** The agreements that the commits after `base` carry, newest first. Each names the branch that it was given for. */
async function carriedNoTests(worktree: Worktree, base: string | undefined, head: string) {
  const trailers = await strutTrailersOf(worktree, [head, ...(base ? [`^${base}`] : [])]);
  return trailers.flatMap(({ commit, trailer }, at) => {
    const reason = trailerValue(NO_TEST_TRAILER, trailer);
    const next = trailers[at + 1];
    const branch = next?.commit === commit ? trailerValue(NO_TEST_BRANCH_TRAILER, next.trailer) : undefined;
    return reason ? { commit, reason, branch } : [];
  });
}

/** The commit of a branch that carries an agreement to CI. */
export async function noTestCarrier(checkout: Checkout, branch: string, reason: string): Promise<string | undefined> {
  const carried = await carriedNoTests(checkout.worktree, await checkout.base(), `refs/heads/${branch}`);
  return carried.find((it) => it.branch === branch && it.reason === reason)?.commit;
}

/** What a person agreed to on this machine. It ends once its commit is in the base, so it does not cover the next change. */
export async function grantedNoTestReason({ grants }: Project, checkout: Checkout, branch: string) {
  const { worktree } = checkout;
  for (const grant of grants.noTests().filter(({ name }) => name === branch)) {
    if (grant.branch !== (await branchKey(worktree, branch))) continue;
    const base = await checkout.base();
    // After a rebase, git may have pruned that commit.
    const shared = base && (await worktree.mergeBase(grant.commit, [base]).catch(() => undefined));
    if (shared !== grant.commit) return grant.reason;
  }
}

/** What a person agreed to in another clone. The remote has it, so the push that took it there was checked. */
async function pushedReason(checkout: Checkout, branch: string) {
  const { remote } = await checkout.branch();
  const tip = (await checkout.worktree.refs()).get(`refs/remotes/${remote}/${branch}`)?.commit;
  const base = await checkout.base();
  if (!tip || tip === base) return undefined;
  return (await carriedNoTests(checkout.worktree, base, tip)).find((it) => it.branch === branch)?.reason;
}

/** A range also holds the commits of the branch that it is stacked on. A name that no branch has is an earlier name. */
async function reasonInRange(checkout: Checkout, base: string | undefined, head: string) {
  const { worktree } = checkout;
  const { branch = 'HEAD' } = await checkout.head();
  const ownsAll = branch === 'HEAD' || (await checkout.isProtected(branch));
  const others = ownsAll ? [] : [...(await worktree.refs()).keys()].map(branchNameOfRef).filter((it) => it !== branch);
  return (await carriedNoTests(worktree, base, head)).find((it) => !others.includes(it.branch ?? ''))?.reason;
}

/**
 * The reason, if a person has agreed that this branch needs no spec and no new test, whatever its size.
 * `range` is for CI, which has no grants: the trailers of its commits are then believed.
 */
export async function noTestReason(
  project: Project,
  checkout: Checkout,
  range?: { base: string; head: string },
): Promise<string | undefined> {
  const { branch } = await checkout.head();
  const granted = branch && (await grantedNoTestReason(project, checkout, branch));
  if (granted) return granted;
  if (range) return reasonInRange(checkout, range.base, range.head);
  // `strut ci` runs the gates with no strut folder.
  if (project.caller.env[CLIENT_ENV.configDir] === devNull)
    return reasonInRange(checkout, await checkout.base(), 'HEAD');
  return branch && pushedReason(checkout, branch);
}

/** Whether a person has agreed that this branch needs no spec and no new test, and it is still small enough for that. */
export async function isCoveredByNoTest(project: Project, checkout: Checkout): Promise<boolean> {
  const { branch = '' } = await checkout.head();
  return (
    Boolean(project.noTestOn.includes(branch) || (await noTestReason(project, checkout))) && fitsLightSize(checkout)
  );
}
