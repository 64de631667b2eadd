// The AWS SDK reads its own process's environment, and is slow to load. So it runs in a child that has the caller's.

import { execFile } from 'node:child_process';
import { type Env, homeDir } from '../../../shared/caller.ts';
import { Refused } from '../../../shared/errors.ts';
import { reinstallAdvice } from '../../../shared/install-source.ts';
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

const MAX_REPLY_BYTES = 1 << 28;

export function sendFleetRequest(request: FleetRequest, env: Env, seconds: number): Promise<unknown> {
  const limits = { timeout: seconds * 1000, killSignal: 'SIGKILL', maxBuffer: MAX_REPLY_BYTES } as const;
  const options = { env: { HOME: homeDir(env), ...env }, windowsHide: true, ...limits };
  return new Promise((resolve, reject) => {
    const child = execFile(process.execPath, [programPath('fleet')], options, (failure, stdout) => {
      const reply: FleetReply = failure ? { error: whyNoReply(failure.killed, request, seconds) } : JSON.parse(stdout);
      return reply.error === undefined ? resolve(reply.result) : reject(new Refused(reply.error));
    });
    child.stdin?.on('error', () => {}).end(JSON.stringify(request)); // the exit code tells why it stopped reading
  });
}

const whyNoReply = (timedOut: boolean | undefined, { settings }: FleetRequest, seconds: number): string =>
  timedOut
    ? `The fleet's S3 bucket ${settings.bucket} gave no answer in ${seconds} seconds. Next: check the network, then try again`
    : `The program that talks to the fleet failed. Next: ${reinstallAdvice()}`;
