import { accessSync, constants, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeAtomically from 'write-file-atomic';
import type { Project } from '../../src/project/project.ts';
import { WORKING_STATE_FILE } from '../../src/project/repo/docs-change.ts';
import { branchTasks } from '../../src/project/repo/tasks/branch-tasks.ts';
import { BadInput } from '../../src/shared/errors.ts';
import { isSymlink, resolveRealPath, statOf } from '../../src/shared/files.ts';
import { SessionClaims } from '../../src/workflow/claims/session-claims.ts';
import { removeLegacyNotes } from './legacy-notes.ts';
import { ACTIVE_TASK_HEADING, CONTEXT_HEADING, updateManagedSections } from './managed-sections.ts';
import { branchLines, workflowLines } from './session-lines.ts';
import { maskAndTruncate } from './truncate.ts';

const MAX_BYTES = 1 << 20;

const notRefreshed = (why: string) => new BadInput(`${WORKING_STATE_FILE} was not refreshed: ${why}`);

async function activeTask(project: Project, session: string): Promise<string[]> {
  const id = await new SessionClaims(project, session).heldTaskId();
  const title = id && (await branchTasks(project.checkout))?.tasks.find((task) => task.id === id)?.title;
  return [
    `Task: ${id ? await maskAndTruncate(`${id} ${title ?? ''}`, 200) : 'none claimed'}`,
    ...(await branchLines(project)),
    ...(await workflowLines(project)),
  ];
}

/** An idle session keeps the previous session's notes. With no `context`, that one section is kept. */
export async function refreshWorkingState(
  project: Project,
  session: string,
  { context, isIdle }: { context: string[]; isIdle: boolean },
): Promise<void> {
  const named = join(project.root, WORKING_STATE_FILE);
  const path = resolveRealPath(named);
  const sections = { [ACTIVE_TASK_HEADING]: await activeTask(project, session), [CONTEXT_HEADING]: context };
  await project.store.runs.withLock(path, async () => {
    const stats = statOf(path);
    if (!stats?.isFile()) return;
    if (stats.size > MAX_BYTES) throw notRefreshed('it is larger than 1 MiB. Move old notes to another file.');
    const before = readFileSync(path);
    if (before.includes(0)) throw notRefreshed('it holds NUL bytes, as UTF-16 does. Save it as UTF-8.');
    const cleaned = removeLegacyNotes(before);
    if (isIdle && cleaned.equals(before)) return;
    // In a cloned repository a link may point at any file, so sections are never added through one.
    const after = updateManagedSections(cleaned, sections, !isSymlink(named));
    if (after.equals(before)) return;
    // An atomic replace would succeed even on a read-only file, so check first.
    accessSync(path, constants.W_OK);
    writeAtomically.sync(path, after);
  });
}
