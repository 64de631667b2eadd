import type { Project } from '../../project/project.ts';
import { writeTransactionWithRetry } from '../../project/store/database.ts';
import { assertCallerProcess } from '../../shared/caller.ts';
import { lazy } from '../../shared/lazy.ts';
import { type Claim, type ClaimOutcome, ClaimStore, type ClientTab, isTabAlive } from './claim-store.ts';
import type { Claimant } from './claimant.ts';
import { fleetBucketName } from './fleet/bucket-name.ts';
import { leaseBackendFor } from './fleet/fleet-lease-backend.ts';

export const describeTab = ({ session, pid }: ClientTab): string =>
  `session ${session.slice(0, 16)}${pid ? ` (pid ${pid})` : ''}`;

export const repositoryKey = ({ checkout, root }: Project): string => checkout?.worktree.commonDir ?? root;

/** The time before which a claim with no write has lapsed. */
export const lapseCutoff = ({ policy }: Project): number => Date.now() - policy.tasks.lapse_minutes * 60_000;

/** What every change to claims goes through: one transaction, then the fleet and the log. */
export class ClaimTransaction {
  readonly leaseBackend = lazy(() => leaseBackendFor(this.project));
  readonly #ended: Claim[] = [];

  constructor(
    readonly project: Project,
    readonly claimant: Claimant,
  ) {
    if (fleetBucketName(project)) assertCallerProcess(project.caller);
  }

  /** Runs `work` while no other process can, after freeing the tasks of tabs that have died. */
  async run<T>(work: (ledger: ClaimStore, me: ClientTab, open: Claim[]) => T): Promise<T> {
    const ledger = new ClaimStore(await this.project.store.db(), repositoryKey(this.project));
    const result = await writeTransactionWithRetry(ledger.db, () => {
      this.#ended.length = 0;
      const open = ledger.openClaims().filter((claim) => isTabAlive(claim) || this.endClaim(ledger, claim, 'died'));
      return work(ledger, ledger.registerTab(this.claimant), open);
    });
    for (const claim of this.#ended.splice(0)) await this.#announce(claim);
    return result;
  }

  endClaim(ledger: ClaimStore, claim: Claim, outcome: ClaimOutcome): undefined {
    ledger.end(claim, outcome);
    if (claim.outcome === null) this.#ended.push({ ...claim, outcome });
  }

  audit({ list, id }: Claim, what: string): Promise<void> {
    const entry = {
      kind: 'task',
      session: this.claimant.session,
      summary: `${id} ${what}`,
      detail: { list, task: id },
    };
    return this.project.audit(entry);
  }

  async #announce(claim: Claim): Promise<void> {
    await this.audit(claim, `${ENDINGS[claim.outcome ?? 'released']} (held by ${describeTab(claim)})`);
    const hasLease = claim.leaseUntil !== null && claim.outcome !== 'lost' && claim.outcome !== 'refused';
    if (!hasLease && claim.outcome !== 'done') return;
    await (await this.leaseBackend())?.release(claim, claim.tab, claim.outcome === 'done');
  }
}

const ENDINGS: Record<ClaimOutcome, string> = {
  done: 'done',
  released: 'released',
  died: 'freed, as its holder has ended',
  taken: 'lapsed',
  lost: 'lost to another machine',
  refused: 'not granted by the fleet',
};
