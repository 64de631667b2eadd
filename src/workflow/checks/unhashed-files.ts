// The few files that say what is being done, and so are left out of the code hash.

import { posix } from 'node:path';
import type { Project } from '../../project/project.ts';
import { branchNameOfRef } from '../../project/repo/branch.ts';
import type { Checkout } from '../../project/repo/checkout.ts';
import { WORKING_STATE_FILE, workingStatePath } from '../../project/repo/docs-change.ts';
import { branchSpecFolder } from '../../project/repo/specs/spec-finder.ts';

/** A commit's spec is that of its branch, wherever the commit is looked at from. */
async function checkoutAt(checkout: Checkout, commit: string | undefined): Promise<Checkout> {
  if (!commit) return checkout;
  const { commit: head } = await checkout.head();
  if (commit === head) return checkout;
  const [ref] = [...(await checkout.worktree.refs())].find(([, tip]) => tip.commit === commit) ?? [];
  return checkout.withBranch(ref && branchNameOfRef(ref), { start: commit });
}

/** Matches the Markdown of the branch's own spec, task lists, and the files that strut itself writes. */
export async function unhashedFileMatcher(
  { root, policy, checkout }: Project,
  commit?: string,
): Promise<(path: string) => boolean> {
  // A plain folder has no branch to tell its specs apart.
  const homes = checkout ? [await branchSpecFolder(await checkoutAt(checkout, commit))] : policy.specs.folders;
  const taskLists = [
    ...policy.tasks.files,
    ...homes.flatMap((home) => policy.tasks.in_spec.map((name) => `${home}/${name}`)),
  ];
  const named = new Set([...taskLists, WORKING_STATE_FILE].map((path) => posix.normalize(path).toLowerCase()));
  const linked = workingStatePath(root);
  const isSpecProse = (path: string) =>
    /\.md$/i.test(path) && homes.some((home) => path === home || path.startsWith(posix.join(home, '/')));
  return (path) =>
    isSpecProse(path) || named.has(path.toLowerCase()) || path === linked || path.startsWith('.pipeline/');
}
