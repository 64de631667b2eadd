// Each change to a claim is a compare-and-swap: read it, decide, and write only if nobody has written in between.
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
  isHeldBy,
  isSameHolder,
  isUnreleased,
  type LeaseHolder,
  parseFleetClaim,
} from './claim-record.ts';
import { fleetMetrics, recordEvent } from './events.ts';
import { CLAIMS_PREFIX, claimKey, projectKeyPrefix, taskListKeyPrefix } from './keys.ts';

const MAX_ROUNDS = 12;
const CONCURRENCY = 32;

type Change = Pick<ClaimRecord, 'instance' | 'owner' | 'state' | 'since' | 'leaseSeconds' | 'ousted'>;

export interface LeaseUpdate {
  changed: boolean;
  /** The claim as it was before the change. */
  found?: FleetClaim;
}

export class S3Leases {
  readonly #bucket: Bucket;

  constructor(private readonly settings: FleetSettings) {
    this.#bucket = new Bucket(settings, projectKeyPrefix(settings));
  }

  /** Asking for a task that one already holds renews it. A task that is done is granted only with `evenIfDone`. */
  async claim(task: TaskRef, by: LeaseHolder, evenIfDone: boolean): Promise<LeaseUpdate> {
    const { changed, found } = await this.#change(task, (claim) => {
      if (claim && isHeldBy(claim, by)) return this.#renewed(claim);
      if (claim?.state === 'held' || (claim?.state === 'done' && !evenIfDone)) return undefined;
      const ousted = claim?.state === 'lapsed' ? { instance: claim.instance, owner: claim.owner } : undefined;
      return { ...by, state: 'held', since: this.#bucket.serverTime, leaseSeconds: this.settings.leaseSeconds, ousted };
    });
    const grant = found?.state === 'lapsed' ? 'takeover' : 'granted';
    if (!isHeldBy(found, by)) await recordEvent(this.#bucket, changed ? grant : 'refused', task, by);
    return { changed, found };
  }

  /** The holder can still renew a lapsed lease, until someone else takes it. */
  renew(task: TaskRef, by: LeaseHolder): Promise<LeaseUpdate> {
    return this.#change(task, (claim) => (claim && isHeldBy(claim, by) ? this.#renewed(claim) : undefined));
  }

  async release(task: TaskRef, by: LeaseHolder, { done = false, force = false }): Promise<LeaseUpdate> {
    const state = done ? 'done' : 'released';
    const mayEnd = (claim: FleetClaim) => (force ? claim.state !== state : isHeldBy(claim, by));
    const { changed, found } = await this.#change(task, (it) => (it && mayEnd(it) ? { ...it, state } : undefined));
    if (changed && found && isUnreleased(found)) await recordEvent(this.#bucket, state, task, by, found.since);
    return { changed, found };
  }

  /** Renews every lease that `by` holds. Each lease that was taken over from it is reported as lost, once. */
  async heartbeat(by: LeaseHolder): Promise<{ renewed: FleetClaim[]; lost: FleetClaim[] }> {
    const claims = await this.claims();
    const own = claims.filter((claim) => isHeldBy(claim, by));
    const renewals = await mapConcurrently(own, ({ list, id }) => this.renew({ list, id }, by));
    const ousted = claims.filter((claim) => isSameHolder(claim.ousted, by));
    await mapConcurrently(ousted, ({ list, id }) => this.#forgetOusted({ list, id }, by));
    const where = (changed: boolean) => renewals.flatMap((one) => (one.changed === changed && one.found) || []);
    return { renewed: where(true), lost: [...where(false), ...ousted] };
  }

  /** The claims that are held, lapsed or done, in one list or in all lists. */
  async claims(list?: string): Promise<FleetClaim[]> {
    const keys = await this.#bucket.list(list === undefined ? CLAIMS_PREFIX : taskListKeyPrefix(list));
    const read = await mapConcurrently(keys, (key) => this.#read(key));
    return read.flatMap(({ claim }) => (claim && claim.state !== 'released' ? claim : []));
  }

  metrics() {
    return fleetMetrics(this.#bucket);
  }

  #renewed(claim: FleetClaim): Change {
    return { ...claim, state: 'held', leaseSeconds: this.settings.leaseSeconds };
  }

  /** Any write restarts the lease, so this one stores only the time that the current holder had left. */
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
      const fields = { instance, owner, state, since, leaseSeconds, ousted };
      const record = { v: FLEET_FORMAT_VERSION, ...task, ...fields, token: sent.token };
      const condition = etag ? { IfMatch: etag } : ({ IfNoneMatch: '*' } as const);
      if (await this.#bucket.put(key, record, condition)) return { changed: true, found };
      await sleep(Math.random() * 20 * round);
    }
    throw new Refused(`The fleet's claim on ${task.id} keeps changing. Next: try again`);
  }
}

async function mapConcurrently<Item, Result>(items: Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  const queue = items.entries();
  const drain = async () => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: CONCURRENCY }, drain));
  return results;
}
