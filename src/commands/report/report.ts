import { mkdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import writeAtomically from 'write-file-atomic';
import { ensureStrutDir } from '../../project/store/state-folders.ts';
import type { Workspace } from '../../project/workspace.ts';
import { BadInput, errorMessage } from '../../shared/errors.ts';
import { readText, resolveRealPath } from '../../shared/files.ts';
import { sha256 } from '../../shared/hash.ts';
import { maskJson } from '../../shared/secrets/mask-json.ts';
import { buildBoardViews } from './boards.ts';
import { buildEvidenceView } from './evidence.ts';
import { buildHooksView } from './hooks.ts';
import { REPORT_MARKER, type ReportData, renderReportPage } from './page/page.ts';
import { buildRunsView } from './runs.ts';
import { ReportScope } from './scope.ts';
import { buildWaiversView } from './waivers.ts';

export interface ReportRequest {
  out?: string;
  all?: boolean;
  since?: number;
}

/** Every part is bounded here, and masked as a whole before any of it is shortened. */
async function gather(scope: ReportScope): Promise<ReportData> {
  const { currentProject: here, roots, since, now } = scope;
  const [runs, hooks, evidence] = [
    await buildRunsView(scope),
    await buildHooksView(scope),
    await buildEvidenceView(scope),
  ];
  const mentioned = [...runs.latest, ...evidence.latest, ...hooks.latest].map(({ project }) => project);
  const found = await Promise.all([...new Set([here.root, ...mentioned])].map((root) => scope.projectAt(root)));
  const projects = found.flatMap((project) => project ?? []);
  const [boards, waivers] = [await buildBoardViews(projects), await buildWaiversView(scope, projects)];
  const project = roots && { root: here.root, worktrees: roots.length };
  return maskJson({ project, since, now, runs, hooks, evidence, boards, waivers });
}

/** Outside the repository, and one for each project. */
function defaultPath({ workspace: { store }, currentProject: here, roots }: ReportScope): string {
  ensureStrutDir(store.dir);
  return join(store.dir, 'reports', `${roots ? sha256(here.root).slice(0, 12) : 'all'}.html`);
}

/** An agent may run this command, so it must be no way to overwrite source or a policy. */
function chosenPath(out: string, cwd: string): string {
  const path = resolveRealPath(resolve(cwd, out));
  if (!/.\.html?$/i.test(basename(path)))
    throw new BadInput(`--out takes a file whose name ends in .html, and ${path} is none.`);
  const earlier = readText(path);
  if (earlier && !earlier.includes(REPORT_MARKER.source))
    throw new BadInput(`${path} is no report, so strut leaves it alone. Give another file with --out.`);
  return path;
}

/** Resolves to where the page is. */
export async function writeHtmlReport(workspace: Workspace, { out, ...range }: ReportRequest): Promise<string> {
  const scope = await ReportScope.of(workspace, range);
  const path = out === undefined ? defaultPath(scope) : chosenPath(out, workspace.caller.cwd);
  const text = renderReportPage(await gather(scope));
  try {
    mkdirSync(dirname(path), { recursive: true });
    await writeAtomically(path, text);
  } catch (error) {
    throw new BadInput(
      `The report cannot be written to ${path} (${errorMessage(error)}). Give another file with --out.`,
    );
  }
  return path;
}
