import type { Project } from '../../project/project.ts';
import { taskIdIn } from '../../project/repo/branch-spec-names.ts';
import type { Checkout } from '../../project/repo/checkout.ts';
import { branchTasks, taskOfBranch } from '../../project/repo/tasks/branch-tasks.ts';
import { writeTransactionWithRetry } from '../../project/store/database.ts';
import { Refused } from '../../shared/errors.ts';
import { lazy } from '../../shared/lazy.ts';
import {
  type Claim,
  ClaimStore,
  describeTab,
  hasLapsed,
  isTabAlive,
  lapseCutoff,
  openClaimStore,
  repositoryKey,
} from './claim-store.ts';
import { clientClaimant } from './claimant.ts';
import type { TaskBoard } from './task-board.ts';

export type ClaimConflict = { task: string; namedByBranch: boolean } & ({ holder: string } | { leaseEnded: true });

/** Task claims as the hooks of one session use them. An ordinary edit reads no task list and calls no fleet. */
export class SessionClaims {
  readonly #claimant = lazy(() => clientClaimant(this.project.caller.env, this.session));

  constructor(
    private readonly project: Project,
    private readonly session: string | undefined,
  ) {}

  /** Undefined if there is no database yet. `me` is this session's tab id, if it has one. */
  readonly #existing = lazy(async () => {
    const db = await this.project.store.existingDb();
    const store = db && new ClaimStore(db, repositoryKey(this.project));
    return store && { store, me: store.findTab(this.#claimant())?.tab };
  });

  /** Imported on demand, as most hooks need neither module. */
  async #load(project = this.project, claimant = this.#claimant()) {
    const [{ TaskClaims }, { Backlog }] = await Promise.all([import('./claims.ts'), import('./backlog.ts')]);
    return { claims: new TaskClaims(project, claimant), readBacklog: () => Backlog.read(project) };
  }

  /** Claims the next free task for a session that is starting. Undefined without a task list. */
  async claimOnStart(isNewProcess: boolean): Promise<TaskBoard | undefined> {
    const claimant = { ...this.#claimant(), identifiedByPid: !isNewProcess };
    const { claims, readBacklog } = await this.#load(this.project, claimant);
    const backlog = await readBacklog();
    if (!backlog) return undefined;
    await claims.claimNext(backlog, { chosen: false });
    return (await import('./task-board.ts')).buildTaskBoard(this.project, claimant, backlog);
  }

  /** Releases all that the session holds, in any repository. */
  async releaseAll(): Promise<void> {
    const { store, me } = (await this.#existing()) ?? {};
    if (!store || !me) return;
    await writeTransactionWithRetry(store.db, () => store.markTabLeft(me));
    for (const root of store.claimedRootsOf(me))
      await (await this.#load(await this.project.workspace.projectAt(root))).claims.release();
  }

  /** The id of the task that the session holds. */
  async heldTaskId(): Promise<string | undefined> {
    const { store, me } = (await this.#existing()) ?? {};
    return store?.openClaims().find(({ tab }) => tab === me)?.id;
  }

  /** Why the session may not edit: another holds the task in the branch's name, or the session has lost its own. */
  async findConflict(checkout: Checkout): Promise<ClaimConflict | undefined> {
    const { store, me } = (await this.#existing()) ?? {};
    if (!store) return undefined;
    const { branch } = await checkout.head();
    const open = store.openClaims();
    const isHeldByOther = (claim: Claim) => claim.tab !== me && !hasLapsed(claim, this.project) && isTabAlive(claim);
    const isNamed = ({ id }: Claim) => taskOfBranch(branch, [{ id, hasExplicitId: true }]) !== undefined;
    for (const claim of open.filter((it) => isNamed(it) && isHeldByOther(it))) {
      if (claim.list === (await branchTasks(checkout))?.path)
        return { task: claim.id, holder: describeTab(claim), namedByBranch: true };
    }

    const mine = me ? store.latestClaimOf(me) : undefined;
    if (!mine || (taskIdIn(branch ?? '') && !isNamed(mine))) return undefined;
    const about = { task: mine.id, namedByBranch: isNamed(mine) };
    if (mine.outcome === 'lost') return { ...about, holder: 'another machine' };
    if (mine.outcome === null && mine.leaseUntil !== null && mine.leaseUntil < Date.now())
      return { ...about, leaseEnded: true };
    const other =
      mine.outcome === 'taken' && open.find((it) => it.id === mine.id && it.list === mine.list && isHeldByOther(it));
    return other ? { ...about, holder: describeTab(other) } : undefined;
  }

  /** Throws if the database exists but cannot be read, since claims are then not being enforced. */
  async assertReadable(): Promise<void> {
    const error = await this.project.store.databaseError();
    if (error) throw new Refused(error);
  }

  /** The name of another live session that has recently written in this worktree. */
  async otherEditingSession(): Promise<string | undefined> {
    const { store, me } = (await this.#existing()) ?? {};
    const editors = store?.editingTabs(this.project.root, lapseCutoff(this.project));
    const other = editors?.find((it) => it.tab !== me && isTabAlive(it));
    return other && describeTab(other);
  }

  /** Refreshes the session's claims. Also claims the branch's task, or one that it lost by lapsing, if that is free. */
  async recordWrite(branch: string | undefined): Promise<void> {
    const { root } = this.project;
    const store = await openClaimStore(this.project);
    const { tab, isNewBranch, latest } = await writeTransactionWithRetry(store.db, () => {
      const { tab } = store.registerTab(this.#claimant());
      const last = store.editingTabs(root, lapseCutoff(this.project)).find((it) => it.tab === tab);
      store.recordWrite(tab, root, branch ?? null);
      return { tab, isNewBranch: last?.branch !== branch, latest: store.latestClaimOf(tab) };
    });
    const wasTaken = latest?.outcome === 'taken';
    if (!wasTaken && !(isNewBranch && /[a-z]-?\d/i.test(branch ?? ''))) return;

    const { claims, readBacklog } = await this.#load();
    const backlog = await readBacklog();
    const id = backlog?.branchTask?.id ?? (wasTaken && backlog?.find(latest.id)?.id);
    if (!backlog || !id) return;
    try {
      await claims.claim(backlog, id);
    } catch (error) {
      // Forgetting the branch makes the next write try again. If another session holds the task, the gate reports it.
      if (!backlog.isDone(backlog.get(id)))
        await writeTransactionWithRetry(store.db, () => store.forgetBranch(tab, root));
      if (!(error instanceof Refused)) throw error;
    }
  }
}
