import { join } from 'node:path';
import { relativePosixPath, resolveRealPath } from '../../shared/files.ts';
import { changedFiles } from './changed-files.ts';
import type { Checkout } from './checkout.ts';

export const WORKING_STATE_FILE = 'WORKING_STATE.md';

const TASK_LIST = /(^|\/)(todo|tasks)(\.\w+)?$/i;

/** The real path, from the root, of the file that strut itself updates. A change to it does not count as work. */
export const workingStatePath = (root: string): string =>
  relativePosixPath(root, resolveRealPath(join(root, WORKING_STATE_FILE)));

/** Whether the branch changes a page that users would read. */
export async function changesDocs(checkout: Checkout): Promise<boolean> {
  const strutFiles = [WORKING_STATE_FILE, workingStatePath(checkout.worktree.root)];
  return (await changedFiles(checkout)).some(
    ({ path }) => checkout.classOf(path) === 'docs' && !TASK_LIST.test(path) && !strutFiles.includes(path),
  );
}
