// What a program really changed, put through the gates after the fact.
import { join } from 'node:path';
import { decode, isWithin } from '../base/files.ts';
import { remember } from '../base/lazy.ts';
import { run } from '../base/problem.ts';
import { sample } from '../base/text.ts';
import type { Action } from '../effects/action.ts';
import type { Project } from '../project/project.ts';
import { changedSince, type Snapshot, stagedAsTheyAre } from '../project/snapshot.ts';
import { workingStatePath } from '../repo/docs-change.ts';
import { bytesAt, entryAt } from '../repo/file-state.ts';
import { headMoves, stashedFiles, stashTip } from '../repo/head-moves.ts';
import { restoring } from '../workflow/restore-advice.ts';
import { startOf } from '../workflow/step-start.ts';
import type { GateFinding } from './api.ts';

/** Past this many files, those of one class are judged together. */
const MAX_SINGLY = 40;
const MAX_TEXT_BYTES = 1 << 20;

/** One project, as it was before a call. */
export interface Watch {
  root: string;
  snapshot: Snapshot;
  /** The newest stash entry. */
  stash?: string;
  usesStash: boolean;
  merges: boolean;
  /** Paths that the call was seen to change, and that the gates have already passed. */
  judged: string[];
}

/** What the gates would say to these actions. */
export type Trial = (actions: Action[]) => Promise<GateFinding[]>;

/** A stash, or a merge that stops short of a commit, changes files and leaves HEAD where it was. */
async function movedByGit({ checkout }: Project, { stash, usesStash, merges }: Watch): Promise<string[]> {
  if (!checkout) return [];
  const { worktree } = checkout;
  const tip = await stashTip(worktree);
  const entries = tip === stash ? (usesStash ? [tip] : []) : [stash, tip];
  const stashed = await Promise.all(entries.map((entry) => (entry ? stashedFiles(worktree, entry) : [])));
  return [...stashed.flat(), ...(merges ? await stagedAsTheyAre(worktree) : [])];
}

/** Edits that the call took back, as `strut restore` does. */
async function undone(project: Project, { commit, dirty }: Snapshot, changed: string[]): Promise<string[]> {
  const wasDirty = new Set(dirty.map(([file]) => file));
  const edited = changed.filter((file) => wasDirty.has(file));
  if (edited.length === 0 || commit !== (await project.checkout?.worktree.head())?.commit) return [];
  const outstanding = new Set(await (await startOf(project)).changed());
  return edited.filter((file) => !outstanding.has(file));
}

/** A protected branch starts at its own tip, so a commit there is out of the reach of `strut restore`. */
async function uncommitting({ checkout }: Project, { commit, moves }: Snapshot): Promise<string> {
  if (!checkout || !commit || !(await checkout.branch()).isProtected) return '';
  const since = (await headMoves(checkout.worktree)).slice(moves);
  const onlyCommitted = since.length > 0 && since.every(({ isOwn }) => isOwn);
  return onlyCommitted ? `${run('git', 'reset', '--soft', commit.slice(0, 12))} to take back its commit, then ` : '';
}

function actionOn(root: string, file: string): Action {
  const [path, stats] = [join(root, file), entryAt(root, file)];
  // A write would follow the link, where a deletion is judged by the link's own path.
  if (!stats?.isFile()) return { type: 'delete', path };
  return { type: 'write', path, content: stats.size > MAX_TEXT_BYTES ? undefined : decode(bytesAt(root, file, stats)) };
}

export async function unseenChanges(project: Project, watch: Watch, trial: Trial): Promise<GateFinding[]> {
  const { root, classOf } = project;
  // Another tab may have ended while the command ran.
  const own = workingStatePath(root);
  const all = (await changedSince(project, watch.snapshot)).filter((file) => file !== own);
  if (all.length === 0) return [];
  const excused = new Set([...(await movedByGit(project, watch)), ...(await undone(project, watch.snapshot, all))]);
  const changed = all.filter(
    (file) => !excused.has(file) && !watch.judged.some((path) => isWithin(path, join(root, file))),
  );
  const tryOut = (files: string[]) => trial(files.map((file) => actionOn(root, file)));
  const findings = changed.length > 0 ? await tryOut(changed) : [];
  const [first] = findings;
  if (!first) return [];

  const groups = new Map<string, string[]>();
  for (const file of changed) remember(groups, changed.length > MAX_SINGLY ? classOf(file) : file, () => []).push(file);
  const faulty: string[] = [];
  for (const files of groups.values()) if (groups.size === 1 || (await tryOut(files)).length > 0) faulty.push(...files);
  const files = faulty.length > 0 ? faulty : changed;

  const blocks = findings.find(({ mode }) => mode === 'block');
  const hadEdits = project.checkout ? watch.snapshot.dirty.flatMap(([file]) => (files.includes(file) ? file : [])) : [];
  const caution = hadEdits.length > 0 ? ` Restoring may also take back earlier edits to ${sample(hadEdits)}.` : '';
  const report: GateFinding = {
    ...(blocks ?? first),
    problem: `The command ran, and changed ${sample(files)}, which the gates ${blocks ? 'would have refused' : 'warn of'}. Nothing was undone.${caution}`,
    next: `${await uncommitting(project, watch.snapshot)}${await restoring(project, files)}, which saves a copy first, or keep the change by doing what the lines below say`,
  };
  return [report, ...findings].map((finding) => ({ ...finding, ask: false }));
}
