// Every change to a claim is a read, a decision, and a write on condition that nothing changed between them.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refused } from '../../../../shared/errors.ts';
import type { TaskRef } from '../../lease-backend.ts';
import type { FleetSettings } from '../settings.ts';
import { Bucket } from './bucket.ts';
import {
  type ClaimRecord,
  FLEET_FORMAT_VERSION,
  type FleetClaim,
  isSameHolder,
  isUnreleased,
  type LeaseHolder,
  parseFleetClaim,
} from './claim-record.ts';
import { fleetMetrics, recordFleetEvent } from './events.ts';
import { CLAIMS_PREFIX, claimKey, projectKeyPrefix, taskListKeyPrefix } from './keys.ts';

const MAX_ROUNDS = 12;
const REQUESTS_AT_ONCE = 32;

type Change = Pick<ClaimRecord, 'instance' | 'owner' | 'state' | 'since' | 'leaseSeconds' | 'ousted'>;

export interface LeaseUpdate {
  changed: boolean;
  /** The claim that the decision was made on. */
  found?: FleetClaim;
}

export class S3Leases {
  readonly #bucket: Bucket;

  constructor(private readonly settings: FleetSettings) {
    this.#bucket = new Bucket(settings, projectKeyPrefix(settings));
  }

  /** A holder that asks again is granted again. A task that is done is granted only with `again`. */
  async claim(task: TaskRef, by: LeaseHolder, again: boolean): Promise<LeaseUpdate> {
    const isOwn = (claim?: FleetClaim) => claim !== undefined && isUnreleased(claim) && isSameHolder(claim, by);
    const { changed, found } = await this.#change(task, (claim) => {
      if (claim && isOwn(claim)) return this.#renewed(claim);
      if (claim?.state === 'held' || (claim?.state === 'done' && !again)) return undefined;
      const ousted = claim?.state === 'lapsed' ? { instance: claim.instance, owner: claim.owner } : undefined;
      return { ...by, state: 'held', since: this.#bucket.serverTime, leaseSeconds: this.settings.leaseSeconds, ousted };
    });
    const grant = found?.state === 'lapsed' ? 'takeover' : 'granted';
    if (!isOwn(found)) await recordFleetEvent(this.#bucket, changed ? grant : 'refused', task, by);
    return { changed, found };
  }

  /** A lease that lapsed is still the holder's to renew, until someone takes it. */
  renew(task: TaskRef, by: LeaseHolder): Promise<LeaseUpdate> {
    return this.#change(task, (claim) =>
      claim && isUnreleased(claim) && isSameHolder(claim, by) ? this.#renewed(claim) : undefined,
    );
  }

  async release(task: TaskRef, by: LeaseHolder, { done = false, force = false }): Promise<LeaseUpdate> {
    const state = done ? 'done' : 'released';
    const mayEnd = (claim: FleetClaim) =>
      force ? claim.state !== state : isUnreleased(claim) && isSameHolder(claim, by);
    const { changed, found } = await this.#change(task, (claim) =>
      claim && mayEnd(claim) ? { ...claim, state } : undefined,
    );
    if (changed && found && isUnreleased(found)) await recordFleetEvent(this.#bucket, state, task, by, found.since);
    return { changed, found };
  }

  /** Renews all that `by` holds, and tells it once of each lease that was taken over. */
  async heartbeat(by: LeaseHolder): Promise<{ renewed: FleetClaim[]; lost: FleetClaim[] }> {
    const claims = await this.claims();
    const own = claims.filter((claim) => isUnreleased(claim) && isSameHolder(claim, by));
    const renewals = await inTurns(own, ({ list, id }) => this.renew({ list, id }, by));
    const ousted = claims.filter((claim) => isSameHolder(claim.ousted, by));
    await inTurns(ousted, ({ list, id }) => this.#forgetOusted({ list, id }, by));
    const where = (changed: boolean) => renewals.flatMap((one) => (one.changed === changed && one.found) || []);
    return { renewed: where(true), lost: [...where(false), ...ousted] };
  }

  /** Those that are held, lapsed or done: of one list, or of all. */
  async claims(list?: string): Promise<FleetClaim[]> {
    const keys = await this.#bucket.list(list === undefined ? CLAIMS_PREFIX : taskListKeyPrefix(list));
    const read = await inTurns(keys, (key) => this.#read(key));
    return read.flatMap(({ claim }) => (claim && claim.state !== 'released' ? claim : []));
  }

  metrics() {
    return fleetMetrics(this.#bucket);
  }

  #renewed(claim: FleetClaim): Change {
    return { ...claim, state: 'held', leaseSeconds: this.settings.leaseSeconds };
  }

  /** A write restarts the lease, so this one leaves the holder only the time that it had. */
  #forgetOusted(task: TaskRef, by: LeaseHolder): Promise<LeaseUpdate> {
    return this.#change(task, (claim) => {
      if (!claim || !isSameHolder(claim.ousted, by)) return undefined;
      const state = claim.state === 'lapsed' ? 'held' : claim.state;
      return { ...claim, state, leaseSeconds: claim.secondsLeft, ousted: undefined };
    });
  }

  async #read(key: string): Promise<{ claim?: FleetClaim; etag?: string }> {
    const stored = await this.#bucket.get(key);
    return stored ? { claim: parseFleetClaim(key, stored, this.#bucket.serverTime), etag: stored.etag } : {};
  }

  async #change(task: TaskRef, decide: (claim?: FleetClaim) => Change | undefined): Promise<LeaseUpdate> {
    await this.#bucket.assertConditionalWrites();
    const key = claimKey(task);
    let sent: { token: string; found?: FleetClaim } | undefined;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const { claim: found, etag } = await this.#read(key);
      if (sent && found?.token === sent.token) return { changed: true, found: sent.found };
      const change = decide(found);
      if (!change) return { changed: false, found };
      const { instance, owner, state, since, leaseSeconds, ousted } = change;
      sent = { token: randomUUID(), found };
      const record = {
        v: FLEET_FORMAT_VERSION,
        ...task,
        instance,
        owner,
        state,
        since,
        leaseSeconds,
        ousted,
        token: sent.token,
      };
      const condition = etag ? { IfMatch: etag } : ({ IfNoneMatch: '*' } as const);
      if (await this.#bucket.put(key, record, condition)) return { changed: true, found };
      await sleep(Math.random() * 20 * round);
    }
    throw new Refused(`The fleet's claim on ${task.id} keeps changing. Next: try again`);
  }
}

async function inTurns<Item, Result>(items: Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  const queue = items.entries();
  const drain = async () => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: REQUESTS_AT_ONCE }, drain));
  return results;
}
