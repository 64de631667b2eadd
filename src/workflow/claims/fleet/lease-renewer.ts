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
import { hasLapsed, isTabAlive, openClaimStore, repositoryKey } from '../claim-store.ts';
import { TaskClaims } from '../claims.ts';

const POLL_MS = 1000;
/** One renewer runs for each tab. A second one retries until a killed renewer's lock would be stale, then exits. */
const LOCK = { realpath: false, stale: 5000, retries: { retries: 14, minTimeout: 500, maxTimeout: 500 } };

/** Runs until the tab holds no lease or has died, or until strut is uninstalled. */
export async function runLeaseRenewer(project: Project, owner: string): Promise<void> {
  const dir = join(project.store.dir, 'keepers');
  if (!isInstalled(project)) return;
  mkdirSync(dir, { recursive: true });
  const { lock } = await import('proper-lockfile');
  // After a laptop sleeps, the lock looks stale. Carry on: two renewers do no harm, but none would lose the lease.
  const options = { ...LOCK, onCompromised() {} };
  const unlock = await lock(join(dir, sha256(`${repositoryKey(project)}\n${owner}`)), options).catch(() => {});
  if (!unlock) return;
  await renewWhileHeld(project, owner).finally(() => unlock().catch(() => {}));
}

const isInstalled = ({ store }: Project) => statOf(databasePath(store.dir)) && statOf(runtimeRoot());

async function renewWhileHeld(project: Project, owner: string): Promise<void> {
  const leaseMs = project.policy.fleet.lease_seconds * 1000;
  const store = await openClaimStore(project);
  let retryAt = 0;
  while (isInstalled(project)) {
    const held = store.openClaims().filter(({ tab, leaseUntil }) => tab === owner && leaseUntil);
    const active = held.filter((claim) => !hasLapsed(claim, project));
    const [tab] = held;
    // A tab without a pid cannot be seen to die, so stop once its claims have lapsed.
    if (!tab || (tab.pid === null && active.length === 0)) return;

    const hasDied = !isTabAlive(tab);
    const isDue = active.some(({ leaseUntil }) => Number(leaseUntil) - Date.now() < (leaseMs * 2) / 3);
    if (hasDied || (isDue && Date.now() >= retryAt)) {
      const { session, pid, started } = tab;
      // If the tab has died, this releases its claims, as every claim transaction does.
      const claims = new TaskClaims(project, { session, pid, started, identifiedByPid: true, isPerson: false });
      await claims.renewLeases(owner).catch((error) => {
        retryAt = Date.now() + leaseMs / 12;
        const entry = { kind: 'fleet', session, summary: `heartbeat failed: ${errorMessage(error)}` };
        return isInstalled(project) && project.audit({ ...entry, once: `heartbeat ${owner} ${tab.leaseUntil}` });
      });
    }
    if (hasDied) return;
    await sleep(Math.min(POLL_MS, leaseMs / 12));
  }
}
