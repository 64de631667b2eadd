// The AWS SDK reads its own process's environment, and is slow to load. So it runs in a child that has the caller's.

import { execFile } from 'node:child_process';
import { type Env, homeDir } from '../../base/caller.ts';
import { Refused } from '../../base/errors.ts';
import { reinstallAdvice } from '../../base/origin.ts';
import { programPath } from '../../base/runtime.ts';
import type { Leases } from './s3/leases.ts';
import type { Settings } from './settings.ts';

export type Method = keyof Leases;
export type Result<Name extends Method> = Awaited<ReturnType<Leases[Name]>>;

export interface Request {
  settings: Settings;
  method: Method;
  args: unknown[];
}

export interface Reply {
  result?: unknown;
  error?: string;
}

const MAX_REPLY_BYTES = 1 << 28;

export function send(request: Request, env: Env, seconds: number): Promise<unknown> {
  const limits = { timeout: seconds * 1000, killSignal: 'SIGKILL', maxBuffer: MAX_REPLY_BYTES } as const;
  const options = { env: { HOME: homeDir(env), ...env }, windowsHide: true, ...limits };
  return new Promise((resolve, reject) => {
    const child = execFile(process.execPath, [programPath('fleet')], options, (failure, stdout) => {
      const reply: Reply = failure ? { error: whyNoReply(failure.killed, request, seconds) } : JSON.parse(stdout);
      return reply.error === undefined ? resolve(reply.result) : reject(new Refused(reply.error));
    });
    child.stdin?.on('error', () => {}).end(JSON.stringify(request)); // the exit code tells why it stopped reading
  });
}

const whyNoReply = (timedOut: boolean | undefined, { settings }: Request, seconds: number): string =>
  timedOut
    ? `The fleet's S3 bucket ${settings.bucket} gave no answer in ${seconds} seconds. Next: check the network, then try again`
    : `The program that talks to the fleet failed. Next: ${reinstallAdvice()}`;
