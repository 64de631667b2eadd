import { join } from 'node:path';
import type { Project } from '../../project/project.ts';
import type { Task } from '../../project/repo/tasks/task-list.ts';
import { Refused } from '../../shared/errors.ts';
import { sample } from '../../shared/text.ts';
import { Backlog } from './backlog.ts';
import type { Claim, ClaimOutcome, ClaimStore, ClientTab } from './claim-store.ts';
import { ClaimTransaction, describeTab, lapseCutoff } from './claim-transaction.ts';
import type { Claimant } from './claimant.ts';
import { fleetBucketName } from './fleet/bucket-name.ts';
import { startLeaseRenewer } from './fleet/fleet-lease-backend.ts';
import type { RemoteTaskState } from './lease-backend.ts';
import { markTaskDone } from './mark-done.ts';

export interface ClaimedTask {
  task: string;
  title: string;
  list: string;
  line: number;
}

const TRY_NEXT = 'Next: run `strut tasks next`';

const grantOf = ({ list }: Backlog, { id, title, line }: Task): ClaimedTask => ({ task: id, title, list, line });

export async function requireBacklog(project: Project): Promise<Backlog> {
  const backlog = await Backlog.read(project);
  if (backlog) return backlog;
  throw new Refused("There is no task list here. Write tasks as checkboxes in TODO.md, or in the spec's tasks.md.");
}

/** Hands out tasks so that no two tabs, and with a fleet no two machines, hold the same one. */
export class TaskClaims {
  readonly #desk: ClaimTransaction;

  constructor(
    private readonly project: Project,
    claimant: Claimant,
  ) {
    this.#desk = new ClaimTransaction(project, claimant);
  }

  /** The branch's task, else the one that the caller holds, else the first that is free. */
  async claimNext(backlog: Backlog, { chosen = true } = {}): Promise<ClaimedTask | undefined> {
    const remote =
      (await (await this.#desk.leaseBackend())?.heldOrDone(backlog.list)) ?? new Map<string, RemoteTaskState>();
    for (const [id, { done, holder }] of remote) if (done) backlog.doneElsewhere.set(id, holder);
    const { branchTask: named } = backlog;
    const ready = backlog.readyTasks();
    const passedOver = new Set<string>();
    for (;;) {
      const pick = await this.#desk.run((ledger, me, all) => {
        const open = this.#stillOpen(ledger, backlog, all);
        const barred = new Set([
          ...passedOver,
          ...this.#justDone(ledger, backlog),
          ...this.#heldByOthers(me, open).keys(),
        ]);
        const isFree = ({ id }: Task) => !barred.has(id) && (remote.get(id)?.owner ?? me.tab) === me.tab;
        const own = open.filter(({ tab }) => tab === me.tab).flatMap(({ id }) => backlog.find(id) ?? []);
        const task = [...(named && !backlog.isDone(named) ? [named] : []), ...own].find(isFree) ?? ready.find(isFree);
        return task && { task, claim: this.#take(ledger, me, open, backlog, task, chosen) };
      });
      if (!pick) return undefined;
      if (backlog.wasCompletedSinceRead(pick.task)) await this.#settle(pick.claim, undefined, 'released');
      else if (!(await this.#confirm(pick.claim, 'refused', false))) return grantOf(backlog, pick.task);
      passedOver.add(pick.task.id);
    }
  }

  async claim(backlog: Backlog, id: string): Promise<ClaimedTask> {
    const task = backlog.get(id);
    const done = new Refused(`${task.id} is done${placeOf(backlog, task)}. ${TRY_NEXT}`);
    if (backlog.isDone(task)) throw done;
    const waits = backlog.blockersOf(task).filter((other) => backlog.find(other)?.parent !== task.id);
    if (waits.length) throw new Refused(`${task.id} depends on ${sample(waits)}, not done yet. ${TRY_NEXT}`);

    const result = await this.#desk.run((ledger, me, all) => {
      if (this.#justDone(ledger, backlog).includes(task.id)) throw done;
      const open = this.#stillOpen(ledger, backlog, all);
      const rival = this.#heldByOthers(me, open).get(task.id);
      if (rival) ledger.add(rival, me, this.project.root, { outcome: 'refused' });
      return rival ? describeTab(rival) : this.#take(ledger, me, open, backlog, task, true);
    });
    const holder =
      typeof result === 'string'
        ? result
        : await this.#confirm(result, task === backlog.branchTask ? 'lost' : 'refused', true);
    if (holder) throw new Refused(`${task.id} is held by ${holder}. ${TRY_NEXT}`);
    return grantOf(backlog, task);
  }

  /** Without an id, all that the caller holds. Resolves to the ids released. */
  release(id?: string, list?: string): Promise<string[]> {
    return this.#desk.run((ledger, me, open) => {
      const alike = open.filter((claim) => claim.id.toUpperCase() === id?.toUpperCase());
      const inList = alike.filter((claim) => claim.list === list);
      const claims = id === undefined ? open.filter(({ tab }) => tab === me.tab) : inList.length ? inList : alike;
      for (const claim of claims) this.#endOwn(ledger, me, claim, 'released');
      this.#forgetDisplacement(ledger, me);
      return claims.map((claim) => claim.id);
    });
  }

  /** Ticks a task, by default the caller's own. */
  markDone(backlog: Backlog, id?: string): Promise<ClaimedTask> {
    return this.#desk.run((ledger, me, all) => {
      const open = all.filter(({ list }) => list === backlog.list);
      const own = open.filter(({ tab }) => tab === me.tab).map((claim) => claim.id);
      const wanted = id ?? own.find((it) => it === backlog.branchTask?.id) ?? own[0] ?? backlog.branchTask?.id;
      if (!wanted) throw new Refused('You hold no task. Next: run `strut tasks done ID`');
      const task = backlog.get(wanted);
      const claim = open.find((it) => it.id === task.id);
      if (!claim && task.state === 'done') return grantOf(backlog, task);
      this.#endOwn(
        ledger,
        me,
        claim ?? ledger.add({ list: backlog.list, id: task.id }, me, this.project.root, {}),
        'done',
      );
      markTaskDone(join(this.project.root, backlog.list), task.id);
      return grantOf(backlog, task);
    });
  }

  /** Renews the leases of a tab's claims that have not lapsed. */
  async renewLeases(owner: string): Promise<void> {
    const leased = await this.#desk.run((_, __, open) =>
      open.filter(({ tab, leaseUntil }) => tab === owner && leaseUntil),
    );
    for (const claim of leased.filter(({ activeAt }) => activeAt >= lapseCutoff(this.project))) {
      const asked = Date.now();
      const lease = await (await this.#desk.leaseBackend())?.renew(claim, owner);
      await this.#settle(claim, lease && asked + lease.leaseMs, 'lost');
    }
  }

  /** The list's open claims, after closing those whose box someone has ticked by hand. */
  #stillOpen(ledger: ClaimStore, backlog: Backlog, open: Claim[]): Claim[] {
    return open.filter((claim) => {
      if (claim.list !== backlog.list) return false;
      const task = backlog.find(claim.id);
      return task && backlog.isDone(task) && claim.claimedAt < backlog.readAt
        ? this.#desk.endClaim(ledger, claim, 'done')
        : true;
    });
  }

  /** The list was read outside the lock, so it may not show these yet. */
  #justDone(ledger: ClaimStore, { list, readAt }: Backlog): string[] {
    return ledger.doneSince(readAt).flatMap((claim) => (claim.list === list ? [claim.id] : []));
  }

  #heldByOthers(me: ClientTab, open: Claim[]): Map<string, Claim> {
    const lapse = lapseCutoff(this.project);
    return new Map(
      open.filter(({ tab, activeAt }) => tab !== me.tab && activeAt >= lapse).map((claim) => [claim.id, claim]),
    );
  }

  #take(
    ledger: ClaimStore,
    me: ClientTab,
    open: Claim[],
    { list }: Backlog,
    { id }: Task,
    chosen: boolean,
  ): Claim & { isNew: boolean } {
    const earlier = open.find((claim) => claim.id === id);
    this.#forgetDisplacement(ledger, me);
    if (earlier?.tab === me.tab) {
      ledger.markActive(earlier, Number(chosen));
      return { ...earlier, isNew: false };
    }
    if (earlier) this.#desk.endClaim(ledger, earlier, 'taken');
    // Until the fleet has agreed, the lease counts as run out.
    const leaseUntil = fleetBucketName(this.project) ? 0 : null;
    return { ...ledger.add({ list, id }, me, this.project.root, { chosen: chosen ? 1 : 0, leaseUntil }), isNew: true };
  }

  /** Has the fleet agree to a local claim, if there is a fleet. Resolves to the holder if it does not. */
  async #confirm(
    claim: Claim & { isNew: boolean },
    otherwise: 'lost' | 'refused',
    byName: boolean,
  ): Promise<string | undefined> {
    const withdraw = async (error: unknown) => {
      if (claim.isNew) await this.#settle(claim, undefined, 'refused');
      throw error;
    };
    const arbiter = await this.#desk.leaseBackend().catch(withdraw);
    if (arbiter) {
      const asked = Date.now();
      const answer = await arbiter.claim(claim, claim.tab, byName).catch(withdraw);
      await this.#settle(
        claim,
        'leaseMs' in answer ? asked + answer.leaseMs : undefined,
        claim.isNew ? otherwise : 'lost',
      );
      if ('holder' in answer) return answer.holder;
      startLeaseRenewer(this.project, claim.tab);
    }
    if (!claim.isNew) return undefined;
    await this.#desk.audit(claim, 'claimed');
    if (claim.chosen) await this.#dropUnchosen();
    return undefined;
  }

  #settle({ row }: Claim, leaseUntil: number | undefined, otherwise: ClaimOutcome): Promise<void> {
    return this.#desk.run((ledger, _, open) => {
      const claim = open.find((it) => it.row === row);
      if (claim && leaseUntil) ledger.extendLease(claim, leaseUntil);
      else if (claim) this.#desk.endClaim(ledger, claim, otherwise);
    });
  }

  /** A task that a session was merely handed goes back once it picks another. */
  #dropUnchosen(): Promise<void> {
    return this.#desk.run((ledger, me, open) => {
      for (const claim of open)
        if (claim.tab === me.tab && !claim.chosen) this.#desk.endClaim(ledger, claim, 'released');
    });
  }

  #forgetDisplacement(ledger: ClaimStore, me: ClientTab): void {
    const latest = ledger.latestClaimOf(me.tab);
    if (latest?.outcome === 'taken' || latest?.outcome === 'lost') ledger.end(latest, 'released');
  }

  #endOwn(ledger: ClaimStore, me: ClientTab, claim: Claim, outcome: 'done' | 'released'): void {
    if (claim.tab !== me.tab && !this.#desk.claimant.isPerson && claim.activeAt >= lapseCutoff(this.project)) {
      throw new Refused(
        `${claim.id} is held by ${describeTab(claim)}. Only that session or a person can end its claim.`,
      );
    }
    this.#desk.endClaim(ledger, claim, outcome);
  }
}

const placeOf = ({ doneElsewhere: elsewhere }: Backlog, { id }: Task) =>
  elsewhere.has(id) ? ` in ${elsewhere.get(id)}` : '';
