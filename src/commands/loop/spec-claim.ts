import { posix } from 'node:path';
import type { Project } from '../../project/project.ts';
import { Refused } from '../../shared/errors.ts';
import { ClaimTransaction, describeTab } from '../../workflow/claims/claim-transaction.ts';
import { commandClaimant } from '../../workflow/claims/claimant.ts';
import { FEATURES_LIST } from '../../workflow/claims/fleet/commands.ts';

/** Does `work` while no other loop, here or in the fleet, has the spec. `lost` is aborted if the fleet's lease ends. */
export async function withSpecClaim<T>(
  project: Project,
  spec: string,
  work: (lost: AbortSignal) => Promise<T>,
): Promise<T> {
  const desk = new ClaimTransaction(project, commandClaimant({}, { session: 'loop', pid: String(process.pid) }));
  const feature = { list: FEATURES_LIST, id: posix.basename(spec) };
  const held = (holder: string) =>
    new Refused(`Another loop is working on ${spec}: ${holder}. Next: run \`strut loop --list\``);
  const claim = await desk.run((ledger, me, open) => {
    const rival = open.find(({ list, id }) => list === feature.list && id === feature.id);
    if (rival) throw held(describeTab(rival));
    return ledger.add(feature, me, project.root, {});
  });

  // The same for every process of this loop, so that a resumed one takes its own lease back.
  const owner = `loop ${spec}`;
  const lost = new AbortController();
  let heartbeat: NodeJS.Timeout | undefined;
  try {
    const arbiter = await desk.leaseBackend();
    const lease = await arbiter?.claim(feature, owner, true);
    if (lease && 'holder' in lease) throw held(lease.holder);
    if (arbiter && lease) {
      let until = Date.now() + lease.leaseMs;
      heartbeat = setInterval(async () => {
        const asked = Date.now();
        const renewed = await arbiter.renew(feature, owner).catch(() => 'unanswered' as const);
        if (typeof renewed === 'object') until = asked + renewed.leaseMs;
        if (!renewed || Date.now() > until) lost.abort("The fleet's lease on the spec was lost.");
      }, lease.leaseMs / 3);
    }
    return await work(lost.signal);
  } finally {
    clearInterval(heartbeat);
    await desk.run((ledger) => desk.endClaim(ledger, claim, 'released'));
    // A lease that cannot be released runs out by itself.
    if (heartbeat) await (await desk.leaseBackend())?.release(feature, owner, false).catch(() => {});
  }
}
