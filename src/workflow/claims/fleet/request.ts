// The AWS SDK reads its own process's environment, and is slow to load. So it runs in a child that has the caller's.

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
  if (exitCode !== 0) throw new Refused(whyNoReply(stopped === 'timed out', request, seconds));
  const { result, error }: FleetReply = JSON.parse(stdout.toString());
  if (error !== undefined) throw new Refused(error);
  return result;
}

const whyNoReply = (timedOut: boolean, { settings }: FleetRequest, seconds: number): string =>
  timedOut
    ? `The fleet's S3 bucket ${settings.bucket} gave no answer in ${seconds} seconds. Next: check the network, then try again`
    : `The program that talks to the fleet failed. Next: ${reinstallAdvice()}`;
