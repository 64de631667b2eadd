import { mkdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import writeAtomically from 'write-file-atomic';
import { BadInput, messageOf } from '../base/errors.ts';
import { readText, realLocation } from '../base/files.ts';
import { sha256 } from '../base/hash.ts';
import type { Workspace } from '../project/workspace.ts';
import { maskAll } from '../secrets/mask-all.ts';
import { ensureStrutDir } from '../store/folder.ts';
import { boardsOf } from './boards.ts';
import { evidenceOf } from './evidence.ts';
import { hooksOf } from './hooks.ts';
import { BRAND, page, type Report } from './page/page.ts';
import { runsOf } from './runs.ts';
import { Scope } from './scope.ts';
import { waiversOf } from './waivers.ts';

export interface ReportRequest {
  out?: string;
  all?: boolean;
  since?: number;
}

/** Every part is bounded here, and masked as a whole before any of it is shortened. */
async function gather(scope: Scope): Promise<Report> {
  const { here, roots, since, now } = scope;
  const [runs, hooks, evidence] = [await runsOf(scope), await hooksOf(scope), await evidenceOf(scope)];
  const mentioned = [...runs.latest, ...evidence.latest, ...hooks.latest].map(({ project }) => project);
  const found = await Promise.all([...new Set([here.root, ...mentioned])].map((root) => scope.projectAt(root)));
  const projects = found.flatMap((project) => project ?? []);
  const [boards, waivers] = [await boardsOf(projects), await waiversOf(scope, projects)];
  const project = roots && { root: here.root, worktrees: roots.length };
  return maskAll({ project, since, now, runs, hooks, evidence, boards, waivers });
}

/** Outside the repository, and one for each project. */
function defaultPath({ workspace: { store }, here, roots }: Scope): string {
  ensureStrutDir(store.dir);
  return join(store.dir, 'reports', `${roots ? sha256(here.root).slice(0, 12) : 'all'}.html`);
}

/** An agent may run this command, so it must be no way to overwrite source or a policy. */
function chosenPath(out: string, cwd: string): string {
  const path = realLocation(resolve(cwd, out));
  if (!/.\.html?$/i.test(basename(path)))
    throw new BadInput(`--out takes a file whose name ends in .html, and ${path} is none.`);
  const earlier = readText(path);
  if (earlier && !earlier.includes(BRAND.source))
    throw new BadInput(`${path} is no report, so strut leaves it alone. Give another file with --out.`);
  return path;
}

/** Resolves to where the page is. */
export async function writeReport(workspace: Workspace, { out, ...range }: ReportRequest): Promise<string> {
  const scope = await Scope.of(workspace, range);
  const path = out === undefined ? defaultPath(scope) : chosenPath(out, workspace.caller.cwd);
  const text = page(await gather(scope));
  try {
    mkdirSync(dirname(path), { recursive: true });
    await writeAtomically(path, text);
  } catch (error) {
    throw new BadInput(`The report cannot be written to ${path} (${messageOf(error)}). Give another file with --out.`);
  }
  return path;
}
