import type { Project } from '../../../project/project.ts';
import { startDetached } from '../../../shared/processes.ts';
import { programPath } from '../../../shared/runtime.ts';
import type { LeaseBackend, RemoteTaskState } from '../lease-backend.ts';
import { fleetBucketName } from './bucket-name.ts';
import type { FleetClaim } from './s3/claim-record.ts';

/** Undefined if no fleet is set up, in which case the fleet's code is never loaded. */
export async function leaseBackendFor(project: Project): Promise<LeaseBackend | undefined> {
  if (!fleetBucketName(project)) return undefined;
  const { FleetClient, holderName, FLEET_TIMEOUT_SECONDS } = await import('./fleet-client.ts');
  const fleet = await FleetClient.open(project, FLEET_TIMEOUT_SECONDS.hook);
  const { instance, leaseSeconds } = fleet.settings;
  const lease = { leaseMs: leaseSeconds * 1000 };
  return {
    async claim({ list, id }, owner, byName) {
      const existing = await fleet.claim({ list, id }, owner, byName);
      return existing ? { holder: holderName(existing) } : lease;
    },
    renew: async ({ list, id }, owner) => ((await fleet.renew({ list, id }, owner)).changed ? lease : undefined),
    async release({ list, id }, owner, done) {
      const { changed, found } = await fleet.release({ list, id }, owner, { done });
      // If the task was finished without a lease, claim it just to mark it done, so that no machine is given it.
      if (!done || changed || found?.state === 'done' || (await fleet.claim({ list, id }, owner, false))) return;
      await fleet.release({ list, id }, owner, { done });
    },
    async heldOrDone(list) {
      const claims = (await fleet.request('claims', list)).filter(({ state }) => state !== 'lapsed');
      const stateOf = (claim: FleetClaim): RemoteTaskState => {
        const holder = holderName(claim);
        return { holder, owner: claim.instance === instance ? claim.owner : holder, done: claim.state === 'done' };
      };
      return new Map(claims.map((claim) => [claim.id, stateOf(claim)]));
    },
  };
}

/** Starts a background process to renew the tab's leases. If it cannot start, they expire and the tab is told. */
export function startLeaseRenewer({ root, caller }: Project, owner: string): void {
  startDetached([programPath('strut'), 'fleet', 'keep', owner], { cwd: root, env: caller.env });
}
