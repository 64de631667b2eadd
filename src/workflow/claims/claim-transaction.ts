import type { Project } from '../../project/project.ts';
import { writeTransactionWithRetry } from '../../project/store/database.ts';
import { assertCallerProcess } from '../../shared/caller.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { Refused } from '../../shared/errors.ts';
import { lazy } from '../../shared/lazy.ts';
import { isProcessRunning } from '../../shared/processes.ts';
import type { Backlog } from './backlog.ts';
import {
  type Claim,
  type ClaimOutcome,
  type ClaimStore,
  type ClientTab,
  describeTab,
  isTabAlive,
  openClaimStore,
} from './claim-store.ts';
import type { Claimant } from './claimant.ts';
import { fleetBucketName } from './fleet/bucket-name.ts';
import { leaseBackendFor } from './fleet/fleet-lease-backend.ts';
import type { RemoteTaskState } from './lease-backend.ts';

/** Changes claims in one database transaction, then reports those that ended to the audit log and the fleet. */
export class ClaimTransaction {
  readonly leaseBackend = lazy(() => leaseBackendFor(this.project));
  readonly #ended: Claim[] = [];

  constructor(
    readonly project: Project,
    readonly claimant: Claimant,
  ) {
    if (fleetBucketName(project)) assertCallerProcess(project.caller);
  }

  /** Runs `work` under the database's write lock, after releasing the claims of tabs whose process has died. */
  async run<T>(work: (store: ClaimStore, me: ClientTab, open: Claim[]) => T): Promise<T> {
    const { env } = this.project.caller;
    // Every holder would seem to have died, and its claim could be taken.
    if (env[CLIENT_ENV.inSandbox] && !isProcessRunning(Number(env[CLIENT_ENV.pid])))
      throw new Refused(
        'The sandbox hides the processes that hold claims. Next: use `strut tasks`, as a Bash call of its own',
      );
    const store = await openClaimStore(this.project);
    const result = await writeTransactionWithRetry(store.db, () => {
      this.#ended.length = 0;
      const open = store.openClaims().filter((claim) => isTabAlive(claim) || this.endClaim(store, claim, 'died'));
      return work(store, store.registerTab(this.claimant), open);
    });
    for (const claim of this.#ended.splice(0)) await this.#reportEnded(claim);
    return result;
  }

  endClaim(store: ClaimStore, claim: Claim, outcome: ClaimOutcome): undefined {
    store.end(claim, outcome);
    if (claim.outcome === null) this.#ended.push({ ...claim, outcome });
  }

  /** Asks the fleet which tasks are held or done on any machine, and marks the done ones in `backlog`. */
  async syncWithFleet(backlog: Backlog): Promise<Map<string, RemoteTaskState>> {
    const remote = await (await this.leaseBackend())?.heldOrDone(backlog.list);
    for (const [id, { done, holder }] of remote ?? []) if (done) backlog.doneElsewhere.set(id, holder);
    return remote ?? new Map();
  }

  audit({ list, id }: Claim, what: string): Promise<void> {
    const { session } = this.claimant;
    return this.project.audit({ kind: 'task', session, summary: `${id} ${what}`, detail: { list, task: id } });
  }

  async #reportEnded(claim: Claim): Promise<void> {
    await this.audit(claim, `${OUTCOME_TEXT[claim.outcome ?? 'released']} (held by ${describeTab(claim)})`);
    const hasLease = claim.leaseUntil !== null && claim.outcome !== 'lost' && claim.outcome !== 'refused';
    if (!hasLease && claim.outcome !== 'done') return;
    await (await this.leaseBackend())?.release(claim, claim.tab, claim.outcome === 'done');
  }
}

const OUTCOME_TEXT: Record<ClaimOutcome, string> = {
  done: 'done',
  released: 'released',
  died: 'freed, as its holder has ended',
  taken: 'lapsed',
  lost: 'lost to another machine',
  refused: 'not granted by the fleet',
};
