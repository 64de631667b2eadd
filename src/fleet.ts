// Carries out one request to the fleet's bucket: JSON on standard input, JSON on standard output.
import { json } from 'node:stream/consumers';
import { messageOf } from './base/errors.ts';
import type { Reply, Request } from './claims/fleet/request.ts';
import { Leases } from './claims/fleet/s3/leases.ts';

async function answer(): Promise<Reply> {
  try {
    const { settings, method, args } = (await json(process.stdin)) as Request;
    const leases = new Leases(settings);
    return { result: await Reflect.apply(leases[method], leases, args) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

// After a failure other requests may still be in flight.
void answer().then((reply) => process.stdout.write(JSON.stringify(reply), () => process.exit()));
