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

/** A claim is never deleted, because some servers ignore a condition on DELETE. */
export interface ClaimRecord extends TaskRef, LeaseHolder {
  v: number;
  state: 'held' | 'released' | 'done';
  /** When it was granted, by the server's clock. */
  since: number;
  /** Counted from the object's last change. */
  leaseSeconds: number;
  /** Whose lapsed lease it took over, until they have been told. */
  ousted?: LeaseHolder;
  /** New in each write, so that no ETag comes round again and a writer knows its own write. */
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

export function parseFleetClaim(key: string, { text, modified }: StoredObject, now: number): FleetClaim {
  const record = parse(text);
  if (record.v > FLEET_FORMAT_VERSION)
    throw new Refused(`A newer strut wrote the fleet's ${key}. Next: upgrade strut here`);
  const { v, state, list, id, instance, owner, since, leaseSeconds } = record;
  const isWhole =
    [list, id, instance, owner].every((field) => typeof field === 'string') &&
    [v, since, leaseSeconds].every(Number.isFinite) &&
    STATES.includes(state);
  if (!isWhole) throw new Refused(`The fleet's ${key} is no claim that strut wrote. Next: delete it from the bucket`);
  // Both times are rounded down, so the write may be up to a second younger than it looks.
  const secondsLeft = state === 'held' ? Math.max(0, leaseSeconds + 1 + (modified - now) / 1000) : 0;
  return { ...record, state: state === 'held' && secondsLeft === 0 ? 'lapsed' : state, secondsLeft };
}

const parse = (text: string): ClaimRecord => ({ ...tryParseJson(text) });
