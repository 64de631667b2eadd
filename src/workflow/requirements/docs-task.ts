// A `[docs]` task skips the step that writes tests, so it must not change what the code does.

import { isExemptFile, keepsBehaviour } from '../../project/repo/behaviour/harmless-change.ts';
import { isSupportingCode } from '../../project/repo/behaviour/supporting-code.ts';
import type { FileVersions } from '../../project/repo/changed-files.ts';
import type { Checkout } from '../../project/repo/checkout.ts';
import type { Problem } from '../../shared/problem.ts';
import { sample } from '../../shared/text.ts';
import type { RunTask } from '../machine/state.ts';

/** A problem that names those of the source `files` whose behaviour changes, if any does. `remedy` is given their paths. */
export async function behaviourInDocsTask(
  checkout: Checkout,
  task: RunTask,
  files: FileVersions[],
  remedy: (paths: string[]) => string,
): Promise<Problem[]> {
  const paths: string[] = [];
  for (const file of files) {
    const needsNoTest = isSupportingCode(file.path) || (await isExemptFile(checkout, file.path));
    if (!needsNoTest && !(await keepsBehaviour(checkout, file))) paths.push(file.path);
  }
  if (!paths.length) return [];
  const problem = `Task ${task.id} is tagged [docs], so it may not change the behaviour of ${sample(paths)}.`;
  return [{ problem, next: `${remedy(paths)}. If the task needs more than that, reply \`BLOCKED:\` with the reason` }];
}
