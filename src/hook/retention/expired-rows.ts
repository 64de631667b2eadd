// What expires in the database besides events: check results that nothing relies on, and claims that have ended.
import type { Database } from 'better-sqlite3';
import type { Project } from '../../project/project.ts';
import { worktreeRoots } from '../../project/repo/worktree-roots.ts';
import { writeTransactionWithRetry } from '../../project/store/database.ts';
import type { Workspace } from '../../project/workspace.ts';
import { statOf } from '../../shared/files.ts';
import { CheckRunStore } from '../../workflow/checks/check-run-store.ts';
import { Checks } from '../../workflow/checks/checks.ts';
import { type ClientTab, isTabAlive } from '../../workflow/claims/claim-store.ts';
import type { WorkflowRun } from '../../workflow/workflow-run.ts';
import type { ExpiredItems } from './expired.ts';

interface EvidenceRow {
  id: number;
  time: number;
  /** The kind of check, its outcome and its commands. Of the rows that share this, only the newest is ever read. */
  groupKey: string;
  codeHash: string;
  branch: string | null;
}

const OLD_EVIDENCE = `SELECT id, time, record ->> 'codeHash' AS codeHash, record ->> 'branch' AS branch,
    json_extract(record, '$.verb', '$.outcome', '$.redness', '$.commandsHash') AS groupKey
  FROM evidence WHERE repository = ? AND time < ? ORDER BY id DESC`;

const BRANCHES = 'refs/heads/';

/** The keys by which results can still be looked up: the code hash of each checkout, and the key of each branch. */
async function currentKeys(projects: Project[]): Promise<Set<unknown>> {
  const keys = new Set<unknown>();
  for (const project of projects) keys.add(await new Checks(project).codeHash());
  const [first] = projects;
  if (!first?.checkout) return keys;
  for (const ref of (await first.checkout.worktree.refs()).keys()) {
    if (ref.startsWith(BRANCHES)) keys.add(await new CheckRunStore(first).branchKey(ref.slice(BRANCHES.length)));
  }
  return keys;
}

/**
 * The ids of the rows that can be deleted. Rows since the start of a running workflow are kept. So is the newest row
 * of each group: overall, and for each code hash and branch that still exists. `rows` must be newest first.
 */
async function unusedEvidence(workspace: Workspace, repository: string, rows: EvidenceRow[]): Promise<number[]> {
  if (!statOf(repository)) return rows.map(({ id }) => id);
  const roots = worktreeRoots(repository);
  const current = await currentKeys(await Promise.all(roots.map((root) => workspace.projectAt(root))));
  const runs = [repository, ...roots].flatMap((root) => workspace.store.runs.read<WorkflowRun>(root) ?? []);
  const runningSince = Math.min(...runs.map(({ state }) => state.startedAt));
  const seen = new Set<string>();
  return rows.flatMap(({ id, time, groupKey, codeHash, branch }) => {
    const keys = ['', ...[codeHash, branch].filter((key) => current.has(key))].map((key) => `${key} ${groupKey}`);
    const isNeeded = time >= runningSince || keys.some((key) => !seen.has(key));
    for (const key of keys) seen.add(key);
    return isNeeded ? [] : id;
  });
}

export async function expiredEvidence(workspace: Workspace, db: Database, before: number): Promise<ExpiredItems> {
  const repositories = db.prepare<[number], string>('SELECT DISTINCT repository FROM evidence WHERE time < ?').pluck();
  let ids: number[] = [];
  for (const repository of repositories.all(before)) {
    const rows = db.prepare<[string, number], EvidenceRow>(OLD_EVIDENCE).all(repository, before);
    // If the repository cannot be read, all of its rows are kept.
    ids = ids.concat(await unusedEvidence(workspace, repository, rows).catch(() => []));
  }
  const drop = db.prepare('DELETE FROM evidence WHERE time < ? AND id IN (SELECT value FROM json_each(?))');
  return {
    what: 'check results',
    count: ids.length,
    remove: () => writeTransactionWithRetry(db, () => drop.run(before, JSON.stringify(ids))),
  };
}

/** Claims that ended before the cutoff. One that never ended counts only if its holder has died and its lease is that old. */
const OLD_CLAIMS = `FROM claims WHERE coalesce(endedAt, max(activeAt, coalesce(leaseUntil, 0))) < @before
  AND (outcome IS NOT NULL OR tab IN (SELECT tab FROM tabs WHERE NOT isAlive(pid, started)))`;

export function expiredClaims(db: Database, before: number): ExpiredItems {
  db.function('isAlive', (pid, started) => Number(isTabAlive({ pid, started } as ClientTab)));
  const drop = () => {
    db.prepare(`DELETE ${OLD_CLAIMS}`).run({ before });
    db.prepare('DELETE FROM edits WHERE editedAt < ?').run(before);
    db.exec(`DELETE FROM tabs WHERE tab NOT IN (SELECT tab FROM claims UNION SELECT tab FROM edits)
      AND (pid IS NULL OR NOT isAlive(pid, started))`);
  };
  const count = db.prepare<object, number>(`SELECT count(*) ${OLD_CLAIMS}`).pluck().get({ before }) ?? 0;
  return { what: 'ended claims', count, remove: () => writeTransactionWithRetry(db, drop) };
}

/** SQLite reuses free pages, so the file is rewritten only when most of it is free. */
export function vacuumIfMostlyFree(db: Database): void {
  const pages = (name: string) => db.pragma(name, { simple: true }) as number;
  if (pages('freelist_count') * 2 <= pages('page_count')) return;
  db.exec('VACUUM');
  db.pragma('wal_checkpoint(TRUNCATE)');
}
