import { maskJson } from '../../shared/secrets/mask-json.ts';
import { buildBoardViews } from './boards.ts';
import { buildEvidenceView } from './evidence.ts';
import { buildHooksView } from './hooks.ts';
import { buildProofViews } from './proofs.ts';
import { buildRunsView } from './runs.ts';
import type { ReportScope } from './scope.ts';
import { buildWaiversView } from './waivers.ts';

export type ReportData = Awaited<ReturnType<typeof gatherReportData>>;

/** Everything that the page shows. Secrets are masked here, as the page truncates text, which could hide one. */
export async function gatherReportData(scope: ReportScope) {
  const { currentProject, roots, since, now } = scope;
  const runs = await buildRunsView(scope);
  const hooks = await buildHooksView(scope);
  const evidence = await buildEvidenceView(scope);
  const proofs = await buildProofViews(scope);
  const mentioned = [...runs.latest, ...evidence.latest, ...hooks.latest].map(({ project }) => project);
  const found = await Promise.all([...new Set([currentProject.root, ...mentioned])].map((it) => scope.projectAt(it)));
  const projects = found.flatMap((project) => project ?? []);
  const boards = await buildBoardViews(projects);
  const waivers = await buildWaiversView(scope, projects);
  // Undefined in a report on all projects.
  const project = roots && { root: currentProject.root, worktrees: roots.length };
  return maskJson({ project, since, now, runs, hooks, evidence, proofs, boards, waivers });
}
