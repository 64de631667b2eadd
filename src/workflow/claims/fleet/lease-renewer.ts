// Renews one tab's leases from a process of its own, so that no tool call waits for the network.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Project } from '../../../project/project.ts';
import { databasePath } from '../../../project/store/store-errors.ts';
import { errorMessage } from '../../../shared/errors.ts';
import { statOf } from '../../../shared/files.ts';
import { sha256 } from '../../../shared/hash.ts';
import { runtimeRoot } from '../../../shared/runtime.ts';
import { ClaimStore, isTabAlive } from '../claim-store.ts';
import { lapseCutoff, repositoryKey } from '../claim-transaction.ts';
import { TaskClaims } from '../claims.ts';

const LOOK_MS = 1000;
/** A second keeper waits until a killed one's lock would be stale, then leaves. */
const LOCK = { realpath: false, stale: 5000, retries: { retries: 14, minTimeout: 500, maxTimeout: 500 } };

/** Resolves once the tab has no lease or has died, or strut is gone. */
export async function runLeaseRenewer(project: Project, owner: string): Promise<void> {
  const dir = join(project.store.dir, 'keepers');
  if (!isInstalled(project)) return;
  mkdirSync(dir, { recursive: true });
  const { lock } = await import('proper-lockfile');
  // After a laptop's sleep the lock looks stale. Two keepers do no harm, and none would.
  const options = { ...LOCK, onCompromised() {} };
  const unlock = await lock(join(dir, sha256(`${repositoryKey(project)}\n${owner}`)), options).catch(() => {});
  if (!unlock) return;
  await keep(project, owner).finally(() => unlock().catch(() => {}));
}

const isInstalled = ({ store }: Project) => statOf(databasePath(store.dir)) && statOf(runtimeRoot());

async function keep(project: Project, owner: string): Promise<void> {
  const leaseMs = project.policy.fleet.lease_seconds * 1000;
  const ledger = new ClaimStore(await project.store.db(), repositoryKey(project));
  let retryAt = 0;
  while (isInstalled(project)) {
    const held = ledger.openClaims().filter(({ tab, leaseUntil }) => tab === owner && leaseUntil);
    const active = held.filter(({ activeAt }) => activeAt >= lapseCutoff(project));
    const [tab] = held;
    // A tab without a process never dies, so its keeper ends when its claims lapse.
    if (!tab || (tab.pid === null && active.length === 0)) return;

    const hasDied = !isTabAlive(tab);
    const isDue = active.some(({ leaseUntil }) => Number(leaseUntil) - Date.now() < (leaseMs * 2) / 3);
    if (hasDied || (isDue && Date.now() >= retryAt)) {
      const { session, pid, started } = tab;
      // Any look at the claims also frees those of a tab that has died.
      const claims = new TaskClaims(project, { session, pid, started, keepsProcess: true, isPerson: false });
      await claims.renewLeases(owner).catch((error) => {
        retryAt = Date.now() + leaseMs / 12;
        const entry = { kind: 'fleet', session, summary: `heartbeat failed: ${errorMessage(error)}` };
        return isInstalled(project) && project.audit({ ...entry, once: `heartbeat ${owner} ${tab.leaseUntil}` });
      });
    }
    if (hasDied) return;
    await sleep(Math.min(LOOK_MS, leaseMs / 12));
  }
}
