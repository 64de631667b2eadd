import type { Project } from '../../project/project.ts';
import { taskIdIn } from '../../project/repo/branch-spec-names.ts';
import type { Checkout } from '../../project/repo/checkout.ts';
import { branchTasks, taskOfBranch } from '../../project/repo/tasks/branch-tasks.ts';
import { writeTransactionWithRetry } from '../../project/store/database.ts';
import { Refused } from '../../shared/errors.ts';
import { lazy } from '../../shared/lazy.ts';
import { type Claim, ClaimStore, isTabAlive } from './claim-store.ts';
import { describeTab, lapseCutoff, repositoryKey } from './claim-transaction.ts';
import { clientClaimant } from './claimant.ts';
import type { TaskBoard } from './task-board.ts';

export type ClaimConflict = { task: string; namedByBranch: boolean } & ({ holder: string } | { leaseEnded: true });

/** One client session's side of the claims, for hooks. The usual write reads no task list and asks no fleet. */
export class SessionClaims {
  readonly #claimant = lazy(() => clientClaimant(this.project.caller.env, this.session));

  constructor(
    private readonly project: Project,
    private readonly session: string | undefined,
  ) {}

  readonly #view = lazy(async () => {
    const db = await this.project.store.existingDb();
    const ledger = db && new ClaimStore(db, repositoryKey(this.project));
    return ledger && { ledger, me: ledger.findTab(this.#claimant())?.tab };
  });

  async #tools(project = this.project, claimant = this.#claimant()) {
    const [{ TaskClaims }, { Backlog }] = await Promise.all([import('./claims.ts'), import('./backlog.ts')]);
    return { claims: new TaskClaims(project, claimant), readBacklog: () => Backlog.read(project) };
  }

  /** Claims the next free task for a session that is starting. Undefined without a task list. */
  async claimOnStart(isNewProcess: boolean): Promise<TaskBoard | undefined> {
    const claimant = { ...this.#claimant(), keepsProcess: !isNewProcess };
    const { claims, readBacklog } = await this.#tools(this.project, claimant);
    const backlog = await readBacklog();
    if (!backlog) return undefined;
    await claims.claimNext(backlog, { chosen: false });
    return (await import('./task-board.ts')).buildTaskBoard(this.project, claimant, backlog);
  }

  /** Releases all that the session holds, in any repository. */
  async releaseAll(): Promise<void> {
    const { ledger, me } = (await this.#view()) ?? {};
    if (!ledger || !me) return;
    await writeTransactionWithRetry(ledger.db, () => ledger.markTabLeft(me));
    for (const root of ledger.claimedRootsOf(me))
      await (await this.#tools(await this.project.workspace.projectAt(root))).claims.release();
  }

  /** The id of the task that the session holds. */
  async heldTaskId(): Promise<string | undefined> {
    const { ledger, me } = (await this.#view()) ?? {};
    return ledger?.openClaims().find(({ tab }) => tab === me)?.id;
  }

  /** Why the session may not work on the branch's task: the one in the branch's name, else its own. */
  async findConflict(checkout: Checkout): Promise<ClaimConflict | undefined> {
    const { ledger, me } = (await this.#view()) ?? {};
    if (!ledger) return undefined;
    const { branch } = await checkout.head();
    const open = ledger.openClaims();
    const live = (claim: Claim) => claim.tab !== me && claim.activeAt >= lapseCutoff(this.project) && isTabAlive(claim);
    const isNamed = ({ id }: Claim) => taskOfBranch(branch, [{ id, hasExplicitId: true }]) !== undefined;
    for (const claim of open.filter((it) => isNamed(it) && live(it))) {
      if (claim.list === (await branchTasks(checkout))?.path)
        return { task: claim.id, holder: describeTab(claim), namedByBranch: true };
    }

    const mine = me ? ledger.latestClaimOf(me) : undefined;
    if (!mine || (taskIdIn(branch ?? '') && !isNamed(mine))) return undefined;
    const about = { task: mine.id, namedByBranch: isNamed(mine) };
    if (mine.outcome === 'lost') return { ...about, holder: 'another machine' };
    if (mine.outcome === null && mine.leaseUntil !== null && mine.leaseUntil < Date.now())
      return { ...about, leaseEnded: true };
    const rival = mine.outcome === 'taken' && open.find((it) => it.id === mine.id && it.list === mine.list && live(it));
    return rival ? { ...about, holder: describeTab(rival) } : undefined;
  }

  /** Throws if claims are kept but cannot be read, as then they have stood in nobody's way. */
  async assertReadable(): Promise<void> {
    const fault = await this.project.store.databaseError();
    if (fault) throw new Refused(fault);
  }

  /** Another live session that has lately written in this worktree. */
  async otherEditingSession(): Promise<string | undefined> {
    const { ledger, me } = (await this.#view()) ?? {};
    const other = ledger
      ?.editingTabs(this.project.root, lapseCutoff(this.project))
      .find((it) => it.tab !== me && isTabAlive(it));
    return other && describeTab(other);
  }

  /** Keeps the session's claims fresh, and takes the branch's task, or one that had lapsed, if it is free. */
  async recordWrite(branch: string | undefined): Promise<void> {
    const { root, store } = this.project;
    const ledger = new ClaimStore(await store.db(), repositoryKey(this.project));
    const { tab, isNewBranch, latest } = await writeTransactionWithRetry(ledger.db, () => {
      const { tab } = ledger.registerTab(this.#claimant());
      const last = ledger.editingTabs(root, lapseCutoff(this.project)).find((it) => it.tab === tab);
      ledger.recordWrite(tab, root, branch ?? null);
      return { tab, isNewBranch: last?.branch !== branch, latest: ledger.latestClaimOf(tab) };
    });
    const hasLapsed = latest?.outcome === 'taken';
    if (!hasLapsed && !(isNewBranch && /[a-z]-?\d/i.test(branch ?? ''))) return;

    const { claims, readBacklog } = await this.#tools();
    const backlog = await readBacklog();
    const id = backlog?.branchTask?.id ?? (hasLapsed && backlog?.find(latest.id)?.id);
    if (!backlog || !id) return;
    try {
      await claims.claim(backlog, id);
    } catch (error) {
      // A later write asks again. If another holds it, the gate says so.
      if (!backlog.isDone(backlog.get(id)))
        await writeTransactionWithRetry(ledger.db, () => ledger.forgetBranch(tab, root));
      if (!(error instanceof Refused)) throw error;
    }
  }
}
