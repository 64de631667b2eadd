import { join } from 'node:path';
import type { Project } from '../../project/project.ts';
import type { Task } from '../../project/repo/tasks/task-list.ts';
import { Refused } from '../../shared/errors.ts';
import { sample } from '../../shared/text.ts';
import { Backlog } from './backlog.ts';
import {
  type Claim,
  type ClaimOutcome,
  type ClaimStore,
  type ClientTab,
  describeTab,
  hasLapsed,
} from './claim-store.ts';
import { ClaimTransaction } from './claim-transaction.ts';
import type { Claimant } from './claimant.ts';
import { fleetBucketName } from './fleet/bucket-name.ts';
import { startLeaseRenewer } from './fleet/fleet-lease-backend.ts';
import { markTaskDone } from './mark-done.ts';

export type ClaimedTask = ReturnType<typeof toClaimedTask>;

/** `isNew` is false if the tab already held the task. */
type LocalClaim = Claim & { isNew: boolean };

const TRY_NEXT = 'Next: run `strut tasks next`';

const toClaimedTask = ({ list }: Backlog, { id, title, line }: Task) => ({ task: id, title, list, line });

export async function requireBacklog(project: Project): Promise<Backlog> {
  const backlog = await Backlog.read(project);
  if (backlog) return backlog;
  throw new Refused("There is no task list here. Write tasks as checkboxes in TODO.md, or in the spec's tasks.md.");
}

/** Hands out tasks so that no two tabs, and with a fleet no two machines, hold the same one. */
export class TaskClaims {
  readonly #transaction: ClaimTransaction;

  constructor(
    private readonly project: Project,
    claimant: Claimant,
  ) {
    this.#transaction = new ClaimTransaction(project, claimant);
  }

  /**
   * Claims the task that the branch is named after, else one that the caller already holds, else the first free one.
   */
  async claimNext(backlog: Backlog, { chosen = true } = {}): Promise<ClaimedTask | undefined> {
    const remote = await this.#transaction.syncWithFleet(backlog);
    const { branchTask } = backlog;
    const preferred = branchTask && !backlog.isDone(branchTask) ? [branchTask] : [];
    const ready = backlog.readyTasks();
    const skipped = new Set<string>();
    for (;;) {
      const pick = await this.#transaction.run((store, me, all) => {
        const open = this.#stillOpen(store, backlog, all);
        const held = this.#heldByOthers(me, open).keys();
        const excluded = new Set([...skipped, ...this.#doneSinceRead(store, backlog), ...held]);
        const isFree = ({ id }: Task) => !excluded.has(id) && (remote.get(id)?.owner ?? me.tab) === me.tab;
        const own = open.filter(({ tab }) => tab === me.tab).flatMap(({ id }) => backlog.find(id) ?? []);
        const task = [...preferred, ...own].find(isFree) ?? ready.find(isFree);
        return task && { task, claim: this.#take(store, me, open, backlog, task, chosen) };
      });
      if (!pick) return undefined;
      if (backlog.wasCompletedSinceRead(pick.task)) await this.#extendOrEnd(pick.claim, undefined, 'released');
      else if (!(await this.#confirm(pick.claim, 'refused', false))) return toClaimedTask(backlog, pick.task);
      skipped.add(pick.task.id);
    }
  }

  async claim(backlog: Backlog, id: string): Promise<ClaimedTask> {
    const task = backlog.get(id);
    const place = backlog.doneElsewhere.get(task.id);
    const done = new Refused(`${task.id} is done${place ? ` in ${place}` : ''}. ${TRY_NEXT}`);
    if (backlog.isDone(task)) throw done;
    const blockers = backlog.blockersOf(task).filter((other) => backlog.find(other)?.parent !== task.id);
    if (blockers.length) throw new Refused(`${task.id} depends on ${sample(blockers)}, not done yet. ${TRY_NEXT}`);

    const result = await this.#transaction.run((store, me, all) => {
      if (this.#doneSinceRead(store, backlog).includes(task.id)) throw done;
      const open = this.#stillOpen(store, backlog, all);
      const other = this.#heldByOthers(me, open).get(task.id);
      if (other) store.add(other, me, this.project.root, { outcome: 'refused' });
      return other ? describeTab(other) : this.#take(store, me, open, backlog, task, true);
    });
    const ifDenied = task === backlog.branchTask ? 'lost' : 'refused';
    const holder = typeof result === 'string' ? result : await this.#confirm(result, ifDenied, true);
    if (holder) throw new Refused(`${task.id} is held by ${holder}. ${TRY_NEXT}`);
    return toClaimedTask(backlog, task);
  }

  /** Releases one task or, without an id, every task that the caller holds. Resolves to the released ids. */
  release(id?: string, list?: string): Promise<string[]> {
    return this.#transaction.run((store, me, open) => {
      const sameId = open.filter((claim) => claim.id.toUpperCase() === id?.toUpperCase());
      const inList = sameId.filter((claim) => claim.list === list);
      const claims = id === undefined ? open.filter(({ tab }) => tab === me.tab) : inList.length ? inList : sameId;
      for (const claim of claims) this.#endIfAllowed(store, me, claim, 'released');
      this.#clearLostClaim(store, me);
      return claims.map((claim) => claim.id);
    });
  }

  /** Ticks a task's checkbox and ends its claim. Without an id, it is the caller's own task. */
  markDone(backlog: Backlog, id?: string): Promise<ClaimedTask> {
    return this.#transaction.run((store, me, all) => {
      const open = all.filter(({ list }) => list === backlog.list);
      const own = open.filter(({ tab }) => tab === me.tab).map((claim) => claim.id);
      const wanted = id ?? own.find((it) => it === backlog.branchTask?.id) ?? own[0] ?? backlog.branchTask?.id;
      if (!wanted) throw new Refused('You hold no task. Next: run `strut tasks done ID`');
      const task = backlog.get(wanted);
      const claim = open.find((it) => it.id === task.id);
      if (!claim && task.state === 'done') return toClaimedTask(backlog, task);
      const ending = claim ?? store.add({ list: backlog.list, id: task.id }, me, this.project.root, {});
      this.#endIfAllowed(store, me, ending, 'done');
      markTaskDone(join(this.project.root, backlog.list), task.id);
      return toClaimedTask(backlog, task);
    });
  }

  /** Renews the leases of a tab's claims that have not lapsed. */
  async renewLeases(owner: string): Promise<void> {
    const open = await this.#transaction.run((_store, _me, open) => open);
    for (const claim of open.filter((it) => it.tab === owner && it.leaseUntil && !hasLapsed(it, this.project))) {
      const askedAt = Date.now();
      const lease = await (await this.#transaction.leaseBackend())?.renew(claim, owner);
      await this.#extendOrEnd(claim, lease && askedAt + lease.leaseMs, 'lost');
    }
  }

  /** The list's open claims, after closing those whose box someone has ticked by hand. */
  #stillOpen(store: ClaimStore, backlog: Backlog, open: Claim[]): Claim[] {
    return open.filter((claim) => {
      if (claim.list !== backlog.list) return false;
      const task = backlog.find(claim.id);
      const isTicked = task && backlog.isDone(task) && claim.claimedAt < backlog.readAt;
      if (isTicked) this.#transaction.endClaim(store, claim, 'done');
      return !isTicked;
    });
  }

  /** Tasks finished since the list was read. It is read before the lock is taken, so it may still show them as open. */
  #doneSinceRead(store: ClaimStore, { list, readAt }: Backlog): string[] {
    return store.doneSince(readAt).flatMap((claim) => (claim.list === list ? [claim.id] : []));
  }

  #heldByOthers(me: ClientTab, open: Claim[]): Map<string, Claim> {
    const held = open.filter((claim) => claim.tab !== me.tab && !hasLapsed(claim, this.project));
    return new Map(held.map((claim) => [claim.id, claim]));
  }

  #take(store: ClaimStore, me: ClientTab, open: Claim[], { list }: Backlog, { id }: Task, chosen: boolean): LocalClaim {
    const earlier = open.find((claim) => claim.id === id);
    this.#clearLostClaim(store, me);
    if (earlier?.tab === me.tab) {
      store.markActive(earlier, Number(chosen));
      return { ...earlier, isNew: false };
    }
    if (earlier) this.#transaction.endClaim(store, earlier, 'taken');
    // Until the fleet has granted the lease, it counts as expired.
    const leaseUntil = fleetBucketName(this.project) ? 0 : null;
    return { ...store.add({ list, id }, me, this.project.root, { chosen: chosen ? 1 : 0, leaseUntil }), isNew: true };
  }

  /** Asks the fleet, if there is one, to grant a local claim. Resolves to the holder's name if it is denied. */
  async #confirm(claim: LocalClaim, ifDenied: 'lost' | 'refused', byName: boolean): Promise<string | undefined> {
    const withdraw = async (error: unknown) => {
      if (claim.isNew) await this.#extendOrEnd(claim, undefined, 'refused');
      throw error;
    };
    const backend = await this.#transaction.leaseBackend().catch(withdraw);
    if (backend) {
      const askedAt = Date.now();
      const answer = await backend.claim(claim, claim.tab, byName).catch(withdraw);
      const leaseUntil = 'leaseMs' in answer ? askedAt + answer.leaseMs : undefined;
      await this.#extendOrEnd(claim, leaseUntil, claim.isNew ? ifDenied : 'lost');
      if ('holder' in answer) return answer.holder;
      startLeaseRenewer(this.project, claim.tab);
    }
    if (!claim.isNew) return undefined;
    await this.#transaction.audit(claim, 'claimed');
    if (claim.chosen) await this.#releaseAssigned();
    return undefined;
  }

  #extendOrEnd({ row }: Claim, leaseUntil: number | undefined, otherwise: ClaimOutcome): Promise<void> {
    return this.#transaction.run((store, _, open) => {
      const claim = open.find((it) => it.row === row);
      if (claim && leaseUntil) store.extendLease(claim, leaseUntil);
      else if (claim) this.#transaction.endClaim(store, claim, otherwise);
    });
  }

  /** Once a session picks a task itself, the one that it was assigned at start-up is released. */
  #releaseAssigned(): Promise<void> {
    return this.#transaction.run((store, me, open) => {
      for (const claim of open)
        if (claim.tab === me.tab && !claim.chosen) this.#transaction.endClaim(store, claim, 'released');
    });
  }

  /** A tab that lost its task is blocked from editing. Claiming or releasing a task lifts that block. */
  #clearLostClaim(store: ClaimStore, me: ClientTab): void {
    const latest = store.latestClaimOf(me.tab);
    if (latest?.outcome === 'taken' || latest?.outcome === 'lost') store.end(latest, 'released');
  }

  #endIfAllowed(store: ClaimStore, me: ClientTab, claim: Claim, outcome: 'done' | 'released'): void {
    const mayEnd = claim.tab === me.tab || this.#transaction.claimant.isPerson || hasLapsed(claim, this.project);
    const heldBy = `${claim.id} is held by ${describeTab(claim)}.`;
    if (!mayEnd) throw new Refused(`${heldBy} Only that session or a person can end its claim.`);
    this.#transaction.endClaim(store, claim, outcome);
  }
}
