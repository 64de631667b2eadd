import { assertOwnProcess } from '../base/caller.ts';
import { lazy } from '../base/lazy.ts';
import type { Project } from '../project/project.ts';
import { exclusively } from '../store/database.ts';
import type { Claimant } from './claimant.ts';
import { arbiterFor } from './fleet/arbiter.ts';
import { bucketOf } from './fleet/bucket-name.ts';
import { type Claim, isAlive, Ledger, type Outcome, type Tab } from './ledger.ts';

export const nameOf = ({ session, pid }: Tab): string => `session ${session.slice(0, 16)}${pid ? ` (pid ${pid})` : ''}`;

export const repositoryOf = ({ checkout, root }: Project): string => checkout?.worktree.commonDir ?? root;

/** The time before which a claim with no write has lapsed. */
export const lapseTime = ({ policy }: Project): number => Date.now() - policy.tasks.lapse_minutes * 60_000;

/** What every change to claims goes through: one transaction, then the fleet and the log. */
export class Desk {
  readonly arbiter = lazy(() => arbiterFor(this.project));
  readonly #ended: Claim[] = [];

  constructor(
    readonly project: Project,
    readonly claimant: Claimant,
  ) {
    if (bucketOf(project)) assertOwnProcess(project.workspace.caller);
  }

  /** Runs `work` while no other process can, after freeing the tasks of tabs that have died. */
  async change<T>(work: (ledger: Ledger, me: Tab, open: Claim[]) => T): Promise<T> {
    const ledger = new Ledger(await this.project.workspace.store.db(), repositoryOf(this.project));
    const result = await exclusively(ledger.db, () => {
      this.#ended.length = 0;
      const open = ledger.open().filter((claim) => isAlive(claim) || this.end(ledger, claim, 'died'));
      return work(ledger, ledger.enrol(this.claimant), open);
    });
    for (const claim of this.#ended.splice(0)) await this.#announce(claim);
    return result;
  }

  end(ledger: Ledger, claim: Claim, outcome: Outcome): undefined {
    ledger.end(claim, outcome);
    if (claim.outcome === null) this.#ended.push({ ...claim, outcome });
  }

  record({ list, id }: Claim, what: string): Promise<void> {
    const entry = {
      kind: 'task',
      session: this.claimant.session,
      summary: `${id} ${what}`,
      detail: { list, task: id },
    };
    return this.project.audit(entry);
  }

  async #announce(claim: Claim): Promise<void> {
    await this.record(claim, `${ENDINGS[claim.outcome ?? 'released']} (held by ${nameOf(claim)})`);
    const hasLease = claim.leaseUntil !== null && claim.outcome !== 'lost' && claim.outcome !== 'refused';
    if (!hasLease && claim.outcome !== 'done') return;
    await (await this.arbiter())?.release(claim, claim.tab, claim.outcome === 'done');
  }
}

const ENDINGS: Record<Outcome, string> = {
  done: 'done',
  released: 'released',
  died: 'freed, as its holder has ended',
  taken: 'lapsed',
  lost: 'lost to another machine',
  refused: 'not granted by the fleet',
};
