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
import { withSections } from './sections.ts';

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

export async function refreshWorkingState(project: Project, session: string, context: string[]): Promise<void> {
  const named = join(project.root, WORKING_STATE);
  const path = realLocation(named);
  const sections = { 'Active Task': await activeTask(project, session), 'Conversation Context': context };
  await project.workspace.store.runs.locked(path, async () => {
    const stats = statOf(path);
    if (!stats?.isFile()) return;
    if (stats.size > MAX_BYTES) throw notRefreshed('it is larger than 1 MiB. Move old notes to another file.');
    const before = readFileSync(path);
    if (before.includes(0)) throw notRefreshed('it holds NUL bytes, as UTF-16 does. Save it as UTF-8.');
    // A cloned link may point at any file, so one that lacks the sections does not gain them.
    const after = withSections(before, sections, !isLink(named));
    if (after.equals(before)) return;
    // Replacing a file needs no right to write to it.
    accessSync(path, constants.W_OK);
    writeAtomically.sync(path, after);
  });
}
