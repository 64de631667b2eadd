import { Refused } from '../base/errors.ts';
import { lazy } from '../base/lazy.ts';
import type { Project } from '../project/project.ts';
import type { Checkout } from '../repo/checkout.ts';
import { taskIdIn } from '../repo/names.ts';
import { taskOfBranch } from '../repo/tasks/tasks.ts';
import { exclusively } from '../store/database.ts';
import type { Board } from './board.ts';
import { clientClaimant } from './claimant.ts';
import { lapseTime, nameOf, repositoryOf } from './desk.ts';
import { type Claim, isAlive, Ledger } from './ledger.ts';

export type Obstacle = { task: string; namedByBranch: boolean } & ({ holder: string } | { leaseEnded: true });

/** One client session's side of the claims, for hooks. The usual write reads no task list and asks no fleet. */
export class SessionClaims {
  readonly #claimant = lazy(() => clientClaimant(this.project.workspace.caller.env, this.session));

  constructor(
    private readonly project: Project,
    private readonly session: string | undefined,
  ) {}

  readonly #view = lazy(async () => {
    const db = await this.project.workspace.store.existingDb();
    const ledger = db && new Ledger(db, repositoryOf(this.project));
    return ledger && { ledger, me: ledger.findTab(this.#claimant())?.tab };
  });

  async #tools(project = this.project, claimant = this.#claimant()) {
    const [{ Claims }, { Backlog }] = await Promise.all([import('./claims.ts'), import('./backlog.ts')]);
    return { claims: new Claims(project, claimant), readBacklog: () => Backlog.read(project) };
  }

  /** Claims the next free task for a session that is starting. Undefined without a task list. */
  async begin(isNewProcess: boolean): Promise<Board | undefined> {
    const claimant = { ...this.#claimant(), keepsProcess: !isNewProcess };
    const { claims, readBacklog } = await this.#tools(this.project, claimant);
    const backlog = await readBacklog();
    if (!backlog) return undefined;
    await claims.next(backlog, { chosen: false });
    return (await import('./board.ts')).boardOf(this.project, claimant, backlog);
  }

  /** Releases all that the session holds, in any repository. */
  async end(): Promise<void> {
    const { ledger, me } = (await this.#view()) ?? {};
    if (!ledger || !me) return;
    await exclusively(ledger.db, () => ledger.leave(me));
    for (const root of ledger.rootsOf(me))
      await (await this.#tools(await this.project.workspace.projectAt(root))).claims.release();
  }

  /** The id of the task that the session holds. */
  async own(): Promise<string | undefined> {
    const { ledger, me } = (await this.#view()) ?? {};
    return ledger?.open().find(({ tab }) => tab === me)?.id;
  }

  /** Why the session may not work on the branch's task: the one in the branch's name, else its own. */
  async obstacle(checkout: Checkout): Promise<Obstacle | undefined> {
    const { ledger, me } = (await this.#view()) ?? {};
    if (!ledger) return undefined;
    const { branch } = await checkout.head();
    const open = ledger.open();
    const live = (claim: Claim) => claim.tab !== me && claim.activeAt >= lapseTime(this.project) && isAlive(claim);
    const isNamed = ({ id }: Claim) => taskOfBranch(branch, [{ id, named: true }]) !== undefined;
    for (const claim of open.filter((it) => isNamed(it) && live(it))) {
      if (claim.list === (await checkout.tasks())?.path)
        return { task: claim.id, holder: nameOf(claim), namedByBranch: true };
    }

    const mine = me ? ledger.latestOf(me) : undefined;
    if (!mine || (taskIdIn(branch ?? '') && !isNamed(mine))) return undefined;
    const about = { task: mine.id, namedByBranch: isNamed(mine) };
    if (mine.outcome === 'lost') return { ...about, holder: 'another machine' };
    if (mine.outcome === null && mine.leaseUntil !== null && mine.leaseUntil < Date.now())
      return { ...about, leaseEnded: true };
    const rival = mine.outcome === 'taken' && open.find((it) => it.id === mine.id && it.list === mine.list && live(it));
    return rival ? { ...about, holder: nameOf(rival) } : undefined;
  }

  /** Throws if claims are kept but cannot be read, as then they have stood in nobody's way. */
  async assertReadable(): Promise<void> {
    const fault = await this.project.workspace.store.fault();
    if (fault) throw new Refused(fault);
  }

  /** Another live session that has lately written in this worktree. */
  async otherEditor(): Promise<string | undefined> {
    const { ledger, me } = (await this.#view()) ?? {};
    const other = ledger
      ?.editors(this.project.root, lapseTime(this.project))
      .find((it) => it.tab !== me && isAlive(it));
    return other && nameOf(other);
  }

  /** Keeps the session's claims fresh, and takes the branch's task, or one that had lapsed, if it is free. */
  async noteWrite(branch: string | undefined): Promise<void> {
    const { root, workspace } = this.project;
    const ledger = new Ledger(await workspace.store.db(), repositoryOf(this.project));
    const { tab, isNewBranch, latest } = await exclusively(ledger.db, () => {
      const { tab } = ledger.enrol(this.#claimant());
      const last = ledger.editors(root, lapseTime(this.project)).find((it) => it.tab === tab);
      ledger.noteWrite(tab, root, branch ?? null);
      return { tab, isNewBranch: last?.branch !== branch, latest: ledger.latestOf(tab) };
    });
    const hasLapsed = latest?.outcome === 'taken';
    if (!hasLapsed && !(isNewBranch && /[a-z]-?\d/i.test(branch ?? ''))) return;

    const { claims, readBacklog } = await this.#tools();
    const backlog = await readBacklog();
    const id = backlog?.named?.id ?? (hasLapsed && backlog?.find(latest.id)?.id);
    if (!backlog || !id) return;
    try {
      await claims.claim(backlog, id);
    } catch (error) {
      // A later write asks again. If another holds it, the gate says so.
      if (!backlog.isDone(backlog.get(id))) await exclusively(ledger.db, () => ledger.forgetBranch(tab, root));
      if (!(error instanceof Refused)) throw error;
    }
  }
}
