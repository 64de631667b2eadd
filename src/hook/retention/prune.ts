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
  /** One part's failure stops no other. */
  problems: string[];
}

/** The git folders in which `strut restore` has left copies. */
async function restoredIn(workspace: Workspace): Promise<string[]> {
  const roots = [...(await eventsNewestFirst(workspace.store, { kind: 'restore' }))].flatMap(
    ({ project }) => project ?? [],
  );
  return [...new Set([...new Set(roots)].flatMap((root) => workspace.worktreeAt(root)?.commonDir ?? []))];
}

/** Removes what the global policy no longer keeps. */
export async function prune(workspace: Workspace, dryRun: boolean): Promise<PruneResult> {
  const { store, caller } = workspace;
  // It would cut short the time that a person has to choose longer limits.
  if (!dryRun) assertHuman(caller.env, 'strut prune');
  const { retention, broken } = await loadRetentionPolicy(workspace);
  if (broken) throw new Refused(`${broken}\nNothing is pruned until the global policy is mended.`);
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
  const take = ({ remove, ...found }: ExpiredItems) =>
    attempt(async () => {
      if (!dryRun) await remove();
      if (found.count > 0) pruned.removed.push(found);
    });

  await attempt(async () => {
    for (const found of expiredFiles(store.dir, await restoredIn(workspace), before)) await take(found);
  });
  await attempt(async () => {
    if (!dryRun) await rotateIfOld(store.dir);
    const log = findExpiredLog(store.dir, { before, bytes: retention.log_mb * 2 ** 20 }, dryRun);
    await take({
      what: 'audit log files',
      count: log.paths.length,
      bytes: log.bytes,
      remove: () => pruneLog(store, log),
    });
  });
  await attempt(async () => {
    if (!statOf(databasePath(store.dir))) return;
    const db = await store.db();
    await take(await expiredEvidence(workspace, db, before));
    await take(expiredClaims(db, before));
    if (!dryRun) vacuumIfMostlyFree(db);
  });
  // Done here, it is not left for the next `strut stats` to wait for.
  if (!dryRun) await attempt(() => rotatedLogPaths(store.dir).forEach(cachedTallies));
  return pruned;
}

/** For a run that nobody watches, which leaves what went wrong in the log. */
export async function pruneUnattended(workspace: Workspace): Promise<void> {
  const { problems } = await prune(workspace, false);
  if (problems.length > 0)
    await workspace.store.audit({ kind: 'upkeep', summary: `pruning failed: ${problems.join(' ')}` });
}
