// What a program really changed, put through the gates after the fact.
import { join } from 'node:path';
import type { ToolAction } from '../../effects/tool-action.ts';
import type { Project } from '../../project/project.ts';
import { workingStatePath } from '../../project/repo/docs-change.ts';
import { lstatFile, readFileOrLink } from '../../project/repo/file-state.ts';
import { stashedFiles, stashTip } from '../../project/repo/reflog.ts';
import { changedSince, fullyStagedPaths, type ProjectSnapshot } from '../../project/snapshot.ts';
import { decodeUtf8, isWithin } from '../../shared/files.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import { sample } from '../../shared/text.ts';
import { loadRestorePoint } from '../../workflow/step-snapshot.ts';
import type { GateFinding } from '../gate.ts';

/** Past this many files, those of one class are checked together. */
const MAX_CHECKED_ONE_BY_ONE = 40;
const MAX_TEXT_BYTES = 1 << 20;

/** One project, as it was before a call. */
export interface PreCallSnapshot {
  root: string;
  snapshot: ProjectSnapshot;
  /** The newest stash entry. */
  stash?: string;
  usesStash: boolean;
  merges: boolean;
  /** Paths that the call was seen to change, and that the gates have already passed. */
  judged: string[];
}

/** What the gates would say to these actions. */
export type DryRunActions = (actions: ToolAction[]) => Promise<GateFinding[]>;

/** A stash, or a merge that stops short of a commit, changes files and leaves HEAD where it was. */
async function movedByGit({ checkout }: Project, { stash, usesStash, merges }: PreCallSnapshot): Promise<string[]> {
  if (!checkout) return [];
  const { worktree } = checkout;
  const tip = await stashTip(worktree);
  const entries = tip === stash ? (usesStash ? [tip] : []) : [stash, tip];
  const stashed = await Promise.all(entries.map((entry) => (entry ? stashedFiles(worktree, entry) : [])));
  return [...stashed.flat(), ...(merges ? await fullyStagedPaths(worktree) : [])];
}

/** Edits that the call took back, as `strut restore` does. */
async function undone(project: Project, { commit, dirty }: ProjectSnapshot, changed: string[]): Promise<string[]> {
  const wasDirty = new Set(dirty.map(([file]) => file));
  const edited = changed.filter((file) => wasDirty.has(file));
  if (edited.length === 0 || commit !== (await project.checkout?.worktree.head())?.commit) return [];
  const outstanding = new Set(await (await loadRestorePoint(project)).changedPaths());
  return edited.filter((file) => !outstanding.has(file));
}

function actionOn(root: string, file: string): ToolAction {
  const [path, stats] = [join(root, file), lstatFile(root, file)];
  // A write would follow the link, whereas a deletion is checked at the link's own path.
  if (!stats?.isFile()) return { type: 'delete', path };
  const content = stats.size > MAX_TEXT_BYTES ? undefined : decodeUtf8(readFileOrLink(root, file, stats));
  return { type: 'write', path, content };
}

/** The files that changed during a call, other than by git or by what the gates have already passed. */
export async function findUndeclaredChanges(project: Project, before: PreCallSnapshot): Promise<string[]> {
  const { root } = project;
  // Another tab may have ended while the command ran.
  const own = workingStatePath(root);
  const all = (await changedSince(project, before.snapshot)).filter((file) => file !== own);
  if (all.length === 0) return [];
  const explained = new Set([...(await movedByGit(project, before)), ...(await undone(project, before.snapshot, all))]);
  return all.filter((file) => !explained.has(file) && !before.judged.some((path) => isWithin(path, join(root, file))));
}

/** The person may have saved any of these files meanwhile, so the report blames nobody and never says to undo one. */
export async function checkUndeclaredChanges(
  { root, classOf }: Project,
  changed: string[],
  dryRun: DryRunActions,
): Promise<GateFinding[]> {
  const findingsFor = (files: string[]) => dryRun(files.map((file) => actionOn(root, file)));
  const findings = changed.length > 0 ? await findingsFor(changed) : [];
  const [first] = findings;
  if (!first) return [];

  const groups = new Map<string, string[]>();
  for (const file of changed)
    getOrCompute(groups, changed.length > MAX_CHECKED_ONE_BY_ONE ? classOf(file) : file, () => []).push(file);
  const refused: string[] = [];
  for (const files of groups.values())
    if (groups.size === 1 || (await findingsFor(files)).length > 0) refused.push(...files);
  const files = refused.length > 0 ? refused : changed;

  const blocks = findings.find(({ mode }) => mode === 'block');
  const report: GateFinding = {
    ...(blocks ?? first),
    problem: `${sample(files)} changed while the command ran, and the gates ${blocks ? 'refuse' : 'warn of'} such a change from you. It may be the person's own edit. Nothing was undone.`,
    next: 'if this command does not write there, leave it as it is and go on. If it does, tell the person, or keep the change by doing what the lines below say',
  };
  return [report, ...findings].map((finding) => ({ ...finding, ask: false }));
}
