// An event's S3 key holds all that the metrics need, so one list request covers a thousand events.
import { randomUUID } from 'node:crypto';
import type { TaskRef } from '../../lease-backend.ts';
import type { Bucket } from './bucket.ts';
import { FLEET_FORMAT_VERSION, type LeaseHolder } from './claim-record.ts';

const FOLDER = `events/${FLEET_FORMAT_VERSION}/`;
const KINDS = ['granted', 'takeover', 'refused', 'released', 'done'] as const;
type EventKind = (typeof KINDS)[number];

interface FleetEvent {
  time: number;
  kind: EventKind;
  /** How long the task was held. */
  seconds: number;
  instance: string;
}

/** `since` is when the task was granted, for an event that ends a claim. */
export async function recordEvent(bucket: Bucket, kind: EventKind, task: TaskRef, by: LeaseHolder, since?: number) {
  const instance = Buffer.from(by.instance).toString('base64url');
  const heldSeconds = Math.max(0, bucket.serverTime - (since ?? bucket.serverTime)) / 1000;
  const name = [bucket.serverTime, kind, heldSeconds, instance, randomUUID()].join('.');
  // Errors are ignored: the claim has already changed, and the caller must still learn that it was granted.
  await bucket.put(FOLDER + name, { v: FLEET_FORMAT_VERSION, kind, ...task, ...by }).catch(() => {});
}

function parseEventKey(key: string): FleetEvent[] {
  const [time, written, seconds, instance = ''] = key.slice(FOLDER.length).split('.');
  const kind = KINDS.find((known) => known === written);
  const name = Buffer.from(instance, 'base64url').toString();
  return kind ? [{ time: Number(time), kind, seconds: Number(seconds), instance: name }] : [];
}

function tally(events: FleetEvent[]) {
  const of = (...kinds: EventKind[]) => events.filter(({ kind }) => kinds.includes(kind));
  const [granted, refused] = [of('granted', 'takeover').length, of('refused').length];
  return {
    requests: granted + refused,
    granted,
    refused,
    takeovers: of('takeover').length,
    released: of('released').length,
    done: of('done').length,
    contentionRate: refused && refused / (granted + refused),
    completionSeconds: meanAndMax(of('done')),
    heldSeconds: meanAndMax(of('done', 'released')),
  };
}

function meanAndMax(events: FleetEvent[]): { mean: number; max: number } | null {
  if (events.length === 0) return null;
  const total = events.reduce((sum, { seconds }) => sum + seconds, 0);
  return { mean: total / events.length, max: events.reduce((most, { seconds }) => Math.max(most, seconds), 0) };
}

export async function fleetMetrics(bucket: Bucket) {
  const events = (await bucket.list(FOLDER)).flatMap(parseEventKey);
  const instances = [...new Set(events.map(({ instance }) => instance))].sort().map((instance) => {
    const own = events.filter((event) => event.instance === instance);
    const last = own.reduce((latest, { time }) => Math.max(latest, time || 0), 0);
    return { instance, ...tally(own), lastActive: new Date(last).toISOString() };
  });
  return { ...tally(events), instances };
}
