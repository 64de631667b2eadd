import type { Policy } from '../../project/policy/policy.ts';
import { rotatedLogPaths } from '../../project/store/log-files.ts';
import { findExpiredLog, pruneLog, rotateIfOld } from '../../project/store/pruning.ts';
import { eventsNewestFirst } from '../../project/store/query.ts';
import { databasePath, explainStoreError } from '../../project/store/store-errors.ts';
import { cachedTallies } from '../../project/store/tally.ts';
import type { Workspace } from '../../project/workspace.ts';
import { assertHuman } from '../../shared/caller.ts';
import { Refused } from '../../shared/errors.ts';
import { statOf } from '../../shared/files.ts';
import { DAY_MS } from '../../shared/time.ts';
import type { ExpiredItems } from './expired.ts';
import { expiredFiles } from './expired-files.ts';
import { expiredClaims, expiredEvidence, vacuumIfMostlyFree } from './expired-rows.ts';
import { loadRetentionPolicy } from './maintenance.ts';

export interface PruneResult {
  retention: Policy['retention'];
  dryRun: boolean;
  removed: Omit<ExpiredItems, 'remove'>[];
  /** Errors. A failure in one part of the pruning does not stop the others. */
  problems: string[];
}

/** The git folders in which `strut restore` has left copies. */
async function foldersWithRestoreCopies(workspace: Workspace): Promise<string[]> {
  const events = [...(await eventsNewestFirst(workspace.store, { kind: 'restore' }))];
  const roots = new Set(events.flatMap(({ project }) => project ?? []));
  return [...new Set([...roots].flatMap((root) => workspace.worktreeAt(root)?.commonDir ?? []))];
}

/** Removes what the global policy no longer keeps. */
export async function prune(workspace: Workspace, dryRun: boolean): Promise<PruneResult> {
  const { store, caller } = workspace;
  // An agent could otherwise delete history during the grace period, before the user has chosen their limits.
  if (!dryRun) assertHuman(caller.env, 'strut prune');
  const { retention, broken } = await loadRetentionPolicy(workspace);
  if (broken) throw new Refused(`${broken}\nNothing is pruned until the global policy is fixed.`);
  const pruned: PruneResult = { retention, dryRun, removed: [], problems: [] };
  if (!statOf(store.dir)) return pruned;
  const before = Date.now() - retention.days * DAY_MS;

  async function attempt(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      const cause = explainStoreError(error, store.dir);
      if (!pruned.problems.includes(cause)) pruned.problems.push(cause);
    }
  }
  const removeAndReport = ({ remove, ...found }: ExpiredItems) =>
    attempt(async () => {
      if (!dryRun) await remove();
      if (found.count > 0) pruned.removed.push(found);
    });

  await attempt(async () => {
    for (const found of expiredFiles(store.dir, await foldersWithRestoreCopies(workspace), before))
      await removeAndReport(found);
  });
  await attempt(async () => {
    if (!dryRun) await rotateIfOld(store.dir);
    const log = findExpiredLog(store.dir, { before, bytes: retention.log_mb * 2 ** 20 }, dryRun);
    const remove = () => pruneLog(store, log);
    await removeAndReport({ what: 'audit log files', count: log.paths.length, bytes: log.bytes, remove });
  });
  await attempt(async () => {
    if (!statOf(databasePath(store.dir))) return;
    const db = await store.db();
    await removeAndReport(await expiredEvidence(workspace, db, before));
    await removeAndReport(expiredClaims(db, before));
    if (!dryRun) vacuumIfMostlyFree(db);
  });
  // Sums up the rotated log files now, so that the next `strut stats` does not have to.
  if (!dryRun) await attempt(() => rotatedLogPaths(store.dir).forEach(cachedTallies));
  return pruned;
}

/** The daily background run. Nobody sees its output, so failures go to the audit log. */
export async function pruneUnattended(workspace: Workspace): Promise<void> {
  const { problems } = await prune(workspace, false);
  if (problems.length > 0)
    await workspace.store.audit({ kind: 'upkeep', summary: `pruning failed: ${problems.join(' ')}` });
}
