import { Refused } from '../../../../shared/errors.ts';
import { tryParseJson } from '../../../../shared/json.ts';
import type { TaskRef } from '../../lease-backend.ts';
import type { StoredObject } from './bucket.ts';

export const FLEET_FORMAT_VERSION = 1;

export interface LeaseHolder {
  instance: string;
  /** A tab or a session on that instance. */
  owner: string;
}

/** A claim as the bucket stores it. It is never deleted, because some servers ignore a condition on DELETE. */
export interface ClaimRecord extends TaskRef, LeaseHolder {
  v: number;
  state: 'held' | 'released' | 'done';
  /** When it was granted, by the server's clock. */
  since: number;
  /** Counted from the object's last change. */
  leaseSeconds: number;
  /** The previous holder, whose lapsed lease was taken over. Kept until that holder has been told. */
  ousted?: LeaseHolder;
  /** Random for each write, so that an ETag never repeats and a writer can recognise its own write. */
  token: string;
}

export interface FleetClaim extends Omit<ClaimRecord, 'state'> {
  state: ClaimRecord['state'] | 'lapsed';
  secondsLeft: number;
}

const STATES = ['held', 'released', 'done'];

export const isSameHolder = (one: LeaseHolder | undefined, other: LeaseHolder): boolean =>
  one?.instance === other.instance && one.owner === other.owner;

export const isUnreleased = ({ state }: FleetClaim): boolean => state === 'held' || state === 'lapsed';

export const isHeldBy = (claim: FleetClaim | undefined, holder: LeaseHolder): boolean =>
  claim !== undefined && isUnreleased(claim) && isSameHolder(claim, holder);

/** `now` is the server's time, so that a machine with a wrong clock cannot take a live lease. */
export function parseFleetClaim(key: string, { text, modified }: StoredObject, now: number): FleetClaim {
  const record: ClaimRecord = { ...tryParseJson(text) };
  if (record.v > FLEET_FORMAT_VERSION)
    throw new Refused(`A newer strut wrote the fleet's ${key}. Next: upgrade strut here`);
  const { v, state, list, id, instance, owner, since, leaseSeconds } = record;
  const isValid =
    [list, id, instance, owner].every((field) => typeof field === 'string') &&
    [v, since, leaseSeconds].every(Number.isFinite) &&
    STATES.includes(state);
  if (!isValid) throw new Refused(`The fleet's ${key} is not a valid claim. Next: delete it from the bucket`);
  // Both times are rounded down, so the write may be up to a second younger than it looks.
  const secondsLeft = state === 'held' ? Math.max(0, leaseSeconds + 1 + (modified - now) / 1000) : 0;
  return { ...record, state: state === 'held' && secondsLeft === 0 ? 'lapsed' : state, secondsLeft };
}
