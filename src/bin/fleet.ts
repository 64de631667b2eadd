// Carries out one request to the fleet's bucket: JSON on standard input, JSON on standard output.
import { json } from 'node:stream/consumers';
import { errorMessage } from '../shared/errors.ts';
import type { FleetReply, FleetRequest } from '../workflow/claims/fleet/request.ts';
import { S3Leases } from '../workflow/claims/fleet/s3/leases.ts';

async function answer(): Promise<FleetReply> {
  try {
    const { settings, method, args } = (await json(process.stdin)) as FleetRequest;
    const leases = new S3Leases(settings);
    return { result: await Reflect.apply(leases[method], leases, args) };
  } catch (error) {
    return { error: errorMessage(error) };
  }
}

// After a failure other requests may still be in flight.
void answer().then((reply) => process.stdout.write(JSON.stringify(reply), () => process.exit()));
