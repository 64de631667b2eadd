// The few files that only describe the work. They are not in the code hash, so editing them keeps check results valid.

import { posix } from 'node:path';
import type { Project } from '../../project/project.ts';
import { branchNameOfRef } from '../../project/repo/branch.ts';
import type { Checkout } from '../../project/repo/checkout.ts';
import { WORKING_STATE_FILE, workingStatePath } from '../../project/repo/docs-change.ts';
import { branchSpecFolder } from '../../project/repo/specs/spec-finder.ts';
import { PIPELINE_DIR } from '../outputs.ts';

/** The checkout as if on the commit's branch, so that a commit has the same spec whichever branch is checked out. */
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
  // Outside git there is no branch to select one spec, so all specs are left out.
  const specFolders = checkout ? [await branchSpecFolder(await checkoutAt(checkout, commit))] : policy.specs.folders;
  const taskLists = [
    ...policy.tasks.files,
    ...specFolders.flatMap((folder) => policy.tasks.in_spec.map((name) => `${folder}/${name}`)),
  ];
  const exactPaths = new Set([...taskLists, WORKING_STATE_FILE].map((path) => posix.normalize(path).toLowerCase()));
  const workingState = workingStatePath(root);
  const isSpecProse = (path: string) =>
    /\.md$/i.test(path) && specFolders.some((folder) => path === folder || path.startsWith(posix.join(folder, '/')));
  return (path) =>
    isSpecProse(path) ||
    exactPaths.has(path.toLowerCase()) ||
    path === workingState ||
    path.startsWith(`${PIPELINE_DIR}/`);
}
