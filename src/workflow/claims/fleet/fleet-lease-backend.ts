import type { Project } from '../../../project/project.ts';
import { startDetached } from '../../../shared/processes.ts';
import { programPath } from '../../../shared/runtime.ts';
import type { LeaseBackend } from '../lease-backend.ts';
import { fleetBucketName } from './bucket-name.ts';

export async function leaseBackendFor(project: Project): Promise<LeaseBackend | undefined> {
  if (!fleetBucketName(project)) return undefined;
  const { FleetClient, holderName, FLEET_TIMEOUT_SECONDS } = await import('./fleet-client.ts');
  const fleet = await FleetClient.open(project, FLEET_TIMEOUT_SECONDS.hook);
  const { instance, leaseSeconds } = fleet.settings;
  const lease = { leaseMs: leaseSeconds * 1000 };
  return {
    async claim({ list, id }, owner, byName) {
      const rival = await fleet.claim({ list, id }, owner, byName);
      return rival ? { holder: holderName(rival), done: rival.state === 'done' } : lease;
    },
    renew: async ({ list, id }, owner) => ((await fleet.renew({ list, id }, owner)).changed ? lease : undefined),
    async release({ list, id }, owner, done) {
      const { changed, found } = await fleet.release({ list, id }, owner, { done });
      // A task that was finished without a lease must not be handed out either.
      if (!done || changed || found?.state === 'done' || (await fleet.claim({ list, id }, owner, false))) return;
      await fleet.release({ list, id }, owner, { done });
    },
    async heldOrDone(list) {
      const claims = (await fleet.request('claims', list)).filter(({ state }) => state !== 'lapsed');
      return new Map(
        claims.map((claim) => {
          const holder = holderName(claim);
          const owner = claim.instance === instance ? claim.owner : holder;
          return [claim.id, { holder, owner, done: claim.state === 'done' }];
        }),
      );
    },
  };
}

/** Starts the tab's keeper, which outlives this process. Should it fail to start, the lease runs out and the tab is told. */
export function startLeaseRenewer({ root, caller }: Project, owner: string): void {
  startDetached([programPath('strut'), 'fleet', 'keep', owner], { cwd: root, env: caller.env });
}
