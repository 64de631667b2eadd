import { accessSync, constants, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeAtomically from 'write-file-atomic';
import { BadInput } from '../base/errors.ts';
import { isLink, realLocation, statOf } from '../base/files.ts';
import { SessionClaims } from '../claims/session-claims.ts';
import type { Project } from '../project/project.ts';
import { WORKING_STATE } from '../repo/docs-change.ts';
import { brief } from './lines.ts';
import { branchLines, workflowLines } from './orientation.ts';
import { ACTIVE_TASK, CONTEXT, withSections } from './sections.ts';
import { withoutUnmarkedNotes } from './unmarked-notes.ts';

const MAX_BYTES = 1 << 20;

const notRefreshed = (why: string) => new BadInput(`${WORKING_STATE} was not refreshed: ${why}`);

async function activeTask(project: Project, session: string): Promise<string[]> {
  const id = await new SessionClaims(project, session).own();
  const title = id && (await project.checkout?.tasks())?.tasks.find((task) => task.id === id)?.title;
  return [
    `Task: ${id ? await brief(`${id} ${title ?? ''}`, 200) : 'none claimed'}`,
    ...(await branchLines(project)),
    ...(await workflowLines(project)),
  ];
}

/** A session that was idle leaves the last one's notes, and one with no `context` leaves that section's. */
export async function refreshWorkingState(
  project: Project,
  session: string,
  { context, isIdle }: { context: string[]; isIdle: boolean },
): Promise<void> {
  const named = join(project.root, WORKING_STATE);
  const path = realLocation(named);
  const sections = { [ACTIVE_TASK]: await activeTask(project, session), [CONTEXT]: context };
  await project.workspace.store.runs.locked(path, async () => {
    const stats = statOf(path);
    if (!stats?.isFile()) return;
    if (stats.size > MAX_BYTES) throw notRefreshed('it is larger than 1 MiB. Move old notes to another file.');
    const before = readFileSync(path);
    if (before.includes(0)) throw notRefreshed('it holds NUL bytes, as UTF-16 does. Save it as UTF-8.');
    const cleaned = withoutUnmarkedNotes(before);
    if (isIdle && cleaned.equals(before)) return;
    // A cloned link may point at any file, so one that lacks the sections does not gain them.
    const after = withSections(cleaned, sections, !isLink(named));
    if (after.equals(before)) return;
    // Replacing a file needs no right to write to it.
    accessSync(path, constants.W_OK);
    writeAtomically.sync(path, after);
  });
}
