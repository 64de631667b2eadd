import { mkdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import writeAtomically from 'write-file-atomic';
import { ensureStrutDir } from '../../project/store/state-folders.ts';
import type { Workspace } from '../../project/workspace.ts';
import { BadInput, errorMessage } from '../../shared/errors.ts';
import { readText, resolveRealPath } from '../../shared/files.ts';
import { sha256 } from '../../shared/hash.ts';
import { gatherReportData } from './data.ts';
import { REPORT_MARKER, renderReportPage } from './page/page.ts';
import { projectLogRoots } from './roots.ts';
import { ReportScope } from './scope.ts';

export interface ReportRequest {
  out?: string;
  all?: boolean;
  since?: number;
}

/** One file for each project, in strut's state directory so that it is never committed. */
function defaultPath({ workspace: { store }, currentProject, roots }: ReportScope): string {
  ensureStrutDir(store.dir);
  return join(store.dir, 'reports', `${roots ? sha256(currentProject.root).slice(0, 12) : 'all'}.html`);
}

/** Agents may run this command, so it must not be able to overwrite anything but an earlier report. */
function chosenPath(out: string, cwd: string): string {
  const path = resolveRealPath(resolve(cwd, out));
  if (!/.\.html?$/i.test(basename(path)))
    throw new BadInput(`--out takes a file whose name ends in .html, which ${path} does not.`);
  const earlier = readText(path);
  if (earlier && !earlier.includes(REPORT_MARKER.source))
    throw new BadInput(`${path} is not a strut report, so it is left alone. Give another file with --out.`);
  return path;
}

/** Writes the report's page, and resolves to its path. */
export async function writeHtmlReport(workspace: Workspace, { out, all, since }: ReportRequest): Promise<string> {
  const project = await workspace.currentProject();
  const scope = new ReportScope(workspace, project, all ? undefined : projectLogRoots(project), since);
  const path = out === undefined ? defaultPath(scope) : chosenPath(out, workspace.caller.cwd);
  const text = renderReportPage(await gatherReportData(scope));
  try {
    mkdirSync(dirname(path), { recursive: true });
    await writeAtomically(path, text);
  } catch (error) {
    const cause = errorMessage(error);
    throw new BadInput(`The report cannot be written to ${path} (${cause}). Give another file with --out.`);
  }
  return path;
}
