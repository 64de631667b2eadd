// The AWS SDK is slow to load and reads `process.env`, so requests run in a child with the caller's environment.

import { type Env, homeDir } from '../../../shared/caller.ts';
import { Refused } from '../../../shared/errors.ts';
import { reinstallAdvice } from '../../../shared/install-source.ts';
import { runProcess } from '../../../shared/processes.ts';
import { programPath } from '../../../shared/runtime.ts';
import type { S3Leases } from './s3/leases.ts';
import type { FleetSettings } from './settings.ts';

export type FleetMethod = keyof S3Leases;
export type FleetResult<Name extends FleetMethod> = Awaited<ReturnType<S3Leases[Name]>>;

export interface FleetRequest {
  settings: FleetSettings;
  method: FleetMethod;
  args: unknown[];
}

export interface FleetReply {
  result?: unknown;
  error?: string;
}

export async function sendFleetRequest(request: FleetRequest, env: Env, seconds: number): Promise<unknown> {
  const options = { env: { HOME: homeDir(env), ...env }, input: JSON.stringify(request), seconds };
  const { exitCode, stdout, stopped } = await runProcess(process.execPath, [programPath('fleet')], options);
  if (exitCode !== 0 && stopped === 'timed out') {
    const problem = `The fleet's S3 bucket ${request.settings.bucket} gave no answer in ${seconds} seconds.`;
    throw new Refused(`${problem} Next: check the network, then try again`);
  }
  if (exitCode !== 0) throw new Refused(`The program that talks to the fleet failed. Next: ${reinstallAdvice()}`);
  const { result, error }: FleetReply = JSON.parse(stdout.toString());
  if (error !== undefined) throw new Refused(error);
  return result;
}
