import { startDetached } from '../../base/detached.ts';
import { programPath } from '../../base/runtime.ts';
import type { Project } from '../../project/project.ts';
import type { Arbiter } from '../arbiter.ts';
import { bucketOf } from './bucket-name.ts';

export async function arbiterFor(project: Project): Promise<Arbiter | undefined> {
  if (!bucketOf(project)) return undefined;
  const { Fleet, holderName, PATIENCE_SECONDS } = await import('./fleet.ts');
  const fleet = await Fleet.open(project, PATIENCE_SECONDS.hook);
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
    async taken(list) {
      const claims = (await fleet.ask('claims', list)).filter(({ state }) => state !== 'lapsed');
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
export function keepAlive({ root, workspace }: Project, owner: string): void {
  startDetached([programPath('strut'), 'fleet', 'keep', owner], { cwd: root, env: workspace.caller.env });
}
