// What expires in the database besides events: evidence that nothing rests on, and claims that have ended.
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
  /** The same for runs that answer the same question, of which only the newest is ever read. */
  question: string;
  codeHash: string;
  branch: string | null;
}

const OLD_EVIDENCE = `SELECT id, time, record ->> 'codeHash' AS codeHash, record ->> 'branch' AS branch,
    json_extract(record, '$.verb', '$.outcome', '$.redness', '$.commandsHash') AS question
  FROM evidence WHERE repository = ? AND time < ? ORDER BY id DESC`;

const BRANCHES = 'refs/heads/';

/** The hash of the code in each checkout, and the key of each branch. */
async function livingKeys(projects: Project[]): Promise<Set<unknown>> {
  const keys = new Set<unknown>();
  for (const project of projects) keys.add(await new Checks(project).codeHash());
  const [first] = projects;
  if (!first?.checkout) return keys;
  for (const ref of (await first.checkout.worktree.refs()).keys()) {
    if (ref.startsWith(BRANCHES)) keys.add(await new CheckRunStore(first).branchKey(ref.slice(BRANCHES.length)));
  }
  return keys;
}

/** All that a running workflow saw stays. So does the newest answer to each question, overall and for each living key. */
async function spentEvidence(workspace: Workspace, repository: string, rows: EvidenceRow[]): Promise<number[]> {
  if (!statOf(repository)) return rows.map(({ id }) => id);
  const roots = worktreeRoots(repository);
  const living = await livingKeys(await Promise.all(roots.map((root) => workspace.projectAt(root))));
  const runs = [repository, ...roots].flatMap((root) => workspace.store.runs.read<WorkflowRun>(root) ?? []);
  const runningSince = Math.min(...runs.map(({ state }) => state.startedAt));
  const answered = new Set<string>();
  return rows.flatMap(({ id, time, question, codeHash, branch }) => {
    const keys = ['', ...[codeHash, branch].filter((key) => living.has(key))].map((key) => `${key} ${question}`);
    const isLive = time >= runningSince || keys.some((key) => !answered.has(key));
    for (const key of keys) answered.add(key);
    return isLive ? [] : id;
  });
}

export async function expiredEvidence(workspace: Workspace, db: Database, before: number): Promise<ExpiredItems> {
  const repositories = db.prepare<[number], string>('SELECT DISTINCT repository FROM evidence WHERE time < ?').pluck();
  let ids: number[] = [];
  for (const repository of repositories.all(before)) {
    const rows = db.prepare<[string, number], EvidenceRow>(OLD_EVIDENCE).all(repository, before);
    // Where strut cannot tell what is live, all of it is.
    ids = ids.concat(await spentEvidence(workspace, repository, rows).catch(() => []));
  }
  const drop = db.prepare('DELETE FROM evidence WHERE time < ? AND id IN (SELECT value FROM json_each(?))');
  return {
    what: 'check results',
    count: ids.length,
    remove: () => writeTransactionWithRetry(db, () => drop.run(before, JSON.stringify(ids))),
  };
}

/** A claim that was never ended is still held, unless its holder has died and its lease is long over. */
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

/** Free pages are used again, so the file is rewritten only when most of it is free. */
export function vacuumIfMostlyFree(db: Database): void {
  const pages = (name: string) => db.pragma(name, { simple: true }) as number;
  if (pages('freelist_count') * 2 <= pages('page_count')) return;
  db.exec('VACUUM');
  db.pragma('wal_checkpoint(TRUNCATE)');
}
