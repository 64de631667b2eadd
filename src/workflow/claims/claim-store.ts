// The task claims of one repository, in SQLite. Claims that have ended are kept for `strut tasks stats` until pruned.
import { randomUUID } from 'node:crypto';
import type { Database } from 'better-sqlite3';
import type { Project } from '../../project/project.ts';
import { cachedStatement } from '../../project/store/database.ts';
import { processStartTime } from '../../shared/process-start.ts';
import type { Claimant } from './claimant.ts';
import type { TaskRef } from './lease-backend.ts';

/** `taken`: it lapsed and another tab took it. `lost`: another machine holds it. `refused`: it was never granted. */
export type ClaimOutcome = 'done' | 'released' | 'died' | 'taken' | 'lost' | 'refused';

/** One running client, such as a terminal tab. Its id, `tab`, stays the same when `/clear` changes the session id. */
export interface ClientTab {
  tab: string;
  session: string;
  pid: number | null;
  started: string | null;
}

/** Times are milliseconds since the epoch. */
export interface Claim extends TaskRef, ClientTab {
  row: number;
  root: string;
  /** 1 if the session asked for the task, 0 if it was assigned automatically when the session started. */
  chosen: 0 | 1;
  claimedAt: number;
  activeAt: number;
  leaseUntil: number | null;
  endedAt: number | null;
  outcome: ClaimOutcome | null;
}

type ClaimOptions = Partial<Pick<Claim, 'chosen' | 'outcome' | 'leaseUntil'>>;

export interface EditingTab extends ClientTab {
  branch: string | null;
  editedAt: number;
}

const CLAIMS = 'SELECT * FROM claims JOIN tabs USING (tab) WHERE repository = @repository';

export const isTabAlive = ({ pid, started }: ClientTab): boolean => pid === null || processStartTime(pid) === started;

export const describeTab = ({ session, pid }: ClientTab): string =>
  `session ${session.slice(0, 16)}${pid ? ` (pid ${pid})` : ''}`;

/** The same for all worktrees of a repository, so that they share their claims. */
export const repositoryKey = ({ checkout, root }: Project): string => checkout?.worktree.commonDir ?? root;

/** A claim whose holder has written nothing since this time has lapsed, and another tab may take it. */
export const lapseCutoff = ({ policy }: Project): number => Date.now() - policy.tasks.lapse_minutes * 60_000;

export const hasLapsed = ({ activeAt }: Claim, project: Project): boolean => activeAt < lapseCutoff(project);

export const openClaimStore = async (project: Project): Promise<ClaimStore> =>
  new ClaimStore(await project.store.db(), repositoryKey(project));

export class ClaimStore {
  constructor(
    readonly db: Database,
    private readonly repository: string,
  ) {}

  #all<Row>(sql: string, values: object = {}): Row[] {
    return cachedStatement(this.db, sql).all({ repository: this.repository, ...values }) as Row[];
  }

  #run(sql: string, values: object) {
    return cachedStatement(this.db, sql).run({ repository: this.repository, now: Date.now(), ...values });
  }

  findTab({ session, pid, started, identifiedByPid }: Claimant): ClientTab | undefined {
    const sql = `SELECT * FROM tabs WHERE pid IS @pid AND started IS @started AND (session = @session OR @anySession)
      ORDER BY session = @session DESC, rowid DESC LIMIT 1`;
    return this.#all<ClientTab>(sql, { session, pid, started, anySession: Number(identifiedByPid && pid !== null) })[0];
  }

  registerTab(claimant: Claimant): ClientTab {
    const { session, pid, started } = claimant;
    const known = this.findTab(claimant);
    const tab = { tab: known?.tab ?? randomUUID(), session, pid, started };
    if (known?.session === session) return tab;
    this.#run('INSERT OR REPLACE INTO tabs VALUES (@tab, @session, @pid, @started)', tab);
    return tab;
  }

  /** Newest first. Their owners may have died, and they may have lapsed. */
  openClaims(): Claim[] {
    return this.#all<Claim>(`${CLAIMS} AND outcome IS NULL`).sort((a, b) => b.row - a.row);
  }

  latestClaimOf(tab: string): Claim | undefined {
    const sql = `${CLAIMS} AND tab = @tab AND outcome IS NOT 'refused' ORDER BY row DESC LIMIT 1`;
    return this.#all<Claim>(sql, { tab })[0];
  }

  doneSince(time: number): Claim[] {
    return this.#all(`${CLAIMS} AND outcome = 'done' AND endedAt >= @time`, { time });
  }

  history(): Claim[] {
    return this.#all(`${CLAIMS} ORDER BY row`);
  }

  add({ list, id }: TaskRef, owner: ClientTab, root: string, more: ClaimOptions): Claim {
    const now = Date.now();
    const times = { claimedAt: now, activeAt: now, endedAt: more.outcome ? now : null };
    const claim = { list, id, ...owner, root, chosen: 1 as const, outcome: null, leaseUntil: null, ...times, ...more };
    const sql = `INSERT INTO claims (repository, list, id, tab, root, chosen, claimedAt, activeAt, leaseUntil, endedAt, outcome)
      VALUES (@repository, @list, @id, @tab, @root, @chosen, @claimedAt, @activeAt, @leaseUntil, @endedAt, @outcome)`;
    return { ...claim, row: Number(this.#run(sql, claim).lastInsertRowid) };
  }

  end({ row }: Claim, outcome: ClaimOutcome): void {
    const sql = 'UPDATE claims SET outcome = @outcome, endedAt = coalesce(endedAt, @now) WHERE row = @row';
    this.#run(sql, { row, outcome });
  }

  markActive({ row }: Claim, chosen: number): void {
    this.#run('UPDATE claims SET activeAt = @now, chosen = max(chosen, @chosen) WHERE row = @row', { row, chosen });
  }

  extendLease({ row }: Claim, leaseUntil: number): void {
    this.#run('UPDATE claims SET leaseUntil = @leaseUntil WHERE row = @row', { row, leaseUntil });
  }

  /** Notes that the tab edited a file. This refreshes all its open claims, even lapsed ones that nobody has taken. */
  recordWrite(tab: string, root: string, branch: string | null): void {
    const touch = 'UPDATE claims SET activeAt = @now WHERE repository = @repository AND tab = @tab AND outcome IS NULL';
    this.#run(touch, { tab });
    const sql = `INSERT INTO edits VALUES (@repository, @root, @tab, @branch, @now, 1, 1)
      ON CONFLICT DO UPDATE SET branch = @branch, editedAt = @now, writes = writes + 1, present = 1`;
    this.#run(sql, { tab, root, branch });
  }

  forgetBranch(tab: string, root: string): void {
    this.#run('UPDATE edits SET branch = NULL WHERE tab = @tab AND root = @root', { tab, root });
  }

  /** Tabs that have written in a worktree since `time`, and have not left. */
  editingTabs(root: string, time: number): EditingTab[] {
    const sql = 'SELECT * FROM edits JOIN tabs USING (tab) WHERE root = @root AND present AND editedAt >= @time';
    return this.#all(sql, { root, time });
  }

  markTabLeft(tab: string): void {
    this.#run('UPDATE edits SET present = 0 WHERE tab = @tab', { tab });
  }

  /** One project root for each repository in which the tab holds a task. */
  claimedRootsOf(tab: string): string[] {
    const sql = 'SELECT root FROM claims WHERE tab = @tab AND outcome IS NULL GROUP BY repository';
    return this.#all<Claim>(sql, { tab }).map(({ root }) => root);
  }

  writeCounts(): (ClientTab & { writes: number; editedAt: number })[] {
    return this.#all(`SELECT tabs.*, sum(writes) AS writes, max(editedAt) AS editedAt
      FROM edits JOIN tabs USING (tab) WHERE repository = @repository GROUP BY tab`);
  }
}
