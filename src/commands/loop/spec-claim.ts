import { posix } from 'node:path';
import type { Project } from '../../project/project.ts';
import { Refused } from '../../shared/errors.ts';
import { describeTab } from '../../workflow/claims/claim-store.ts';
import { ClaimTransaction } from '../../workflow/claims/claim-transaction.ts';
import { commandClaimant } from '../../workflow/claims/claimant.ts';
import { FEATURES_LIST } from '../../workflow/claims/fleet/commands.ts';

/**
 * Claims the spec for the duration of `work`, so that no other loop, on this machine or in the fleet, takes it. The
 * signal that `work` gets is also aborted if the fleet's lease is lost.
 */
export async function withSpecClaim<T>(
  project: Project,
  spec: string,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const transaction = new ClaimTransaction(project, commandClaimant({}, { session: 'loop', pid: String(process.pid) }));
  const feature = { list: FEATURES_LIST, id: posix.basename(spec) };
  const heldBy = (holder: string) =>
    new Refused(`Another loop is working on ${spec}: ${holder}. Next: run \`strut loop --list\``);
  const claim = await transaction.run((claims, me, open) => {
    const other = open.find(({ list, id }) => list === feature.list && id === feature.id);
    if (other) throw heldBy(describeTab(other));
    return claims.add(feature, me, project.root, {});
  });

  // The owner does not depend on the process, so that a resumed loop can take over its own lease.
  const owner = `loop ${spec}`;
  const lost = new AbortController();
  let heartbeat: NodeJS.Timeout | undefined;
  try {
    const backend = await transaction.leaseBackend();
    const lease = await backend?.claim(feature, owner, true);
    if (lease && 'holder' in lease) throw heldBy(lease.holder);
    if (backend && lease) {
      let expiresAt = Date.now() + lease.leaseMs;
      heartbeat = setInterval(async () => {
        const requestedAt = Date.now();
        const renewed = await backend.renew(feature, owner).catch(() => 'unanswered' as const);
        if (typeof renewed === 'object') expiresAt = requestedAt + renewed.leaseMs;
        if (!renewed || Date.now() > expiresAt) lost.abort("The fleet's lease on the spec was lost.");
      }, lease.leaseMs / 3);
    }
    return await work(AbortSignal.any([signal, lost.signal]));
  } finally {
    clearInterval(heartbeat);
    await transaction.run((claims) => transaction.endClaim(claims, claim, 'released'));
    // If releasing the lease fails, it expires by itself.
    if (heartbeat) await (await transaction.leaseBackend())?.release(feature, owner, false).catch(() => {});
  }
}
