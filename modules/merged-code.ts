// Which code a call would bring into a protected branch. `proof` and `e2e-merge` both ask.
import type { MergeEffect } from '../src/effects/git-effect.ts';
import type { Project } from '../src/project/project.ts';
import type { Checkout } from '../src/project/repo/checkout.ts';
import { unhashedFileMatcher } from '../src/workflow/checks/unhashed-files.ts';

export type Merge = Pick<MergeEffect, 'revision' | 'into'>;

export interface MergedCode {
  /** The branch or other revision that holds it. */
  source: string;
  /** Absent for the files as they stand. */
  commit?: string;
  /** False if it has to be fetched, or the call itself would first change it. */
  exists: boolean;
}

/** The branch's own upstream, on any remote, or commits that it holds already. */
async function bringsNothingNew(checkout: Checkout, target: string, revision: string): Promise<boolean> {
  const remotes = await checkout.worktree.remotes();
  const name = revision.replace(/^(refs\/)?(remotes|heads)\//, '');
  if (/^(\S*@\{u(pstream)?\}|FETCH_HEAD)$/i.test(name) && !(await checkout.resolve(name))) return true;
  if (name.replace(/^[^/]+\//, '') === target && !(name !== target && (await checkout.hasBranch(name)))) return true;
  if (checkout.hasPendingCommitOn(name)) return false;
  const commit = await checkout.resolve(revision);
  const branches = [target, ...remotes.map((remote) => `${remote}/${target}`)];
  const tips = (await Promise.all(branches.map((tip) => checkout.resolve(tip)))).filter((tip) => tip !== undefined);
  return commit !== undefined && (await checkout.worktree.mergeBase(commit, tips)) === commit;
}

export async function addsToProtected(checkout: Checkout, { revision = 'HEAD', into }: Merge): Promise<boolean> {
  if (into === 'default') return true;
  const target = into?.branch ?? (await checkout.branch()).name;
  if (!target || !(await checkout.isProtected(target)) || !(await checkout.resolve(target))) return false;
  return !(await bringsNothingNew(checkout, target, revision));
}

export async function mergedCode(
  project: Project,
  checkout: Checkout,
  { revision = 'HEAD', into }: Merge,
): Promise<MergedCode> {
  const { name = 'HEAD', remote } = await checkout.branch();
  const source = revision === 'HEAD' ? name : revision;
  const isCheckedOut = source === (await project.checkout?.branch())?.name;
  if (isCheckedOut && (into === 'default' || checkout.hasPendingCommitOn(source))) {
    return { source, exists: [...checkout.pending.files.keys()].every(await unhashedFileMatcher(project)) };
  }
  const commit = (await checkout.resolve(source)) ?? (await checkout.resolve(`${remote}/${source}`));
  return { source, commit, exists: commit !== undefined && !checkout.hasPendingCommitOn(source) };
}

/** A pull request that is named by number is taken to be the checked-out branch's, which a protected branch cannot be. */
export const isUnknownPullRequest = async (checkout: Checkout, revision: string | undefined): Promise<boolean> =>
  !revision && (await checkout.branch()).isProtected;
