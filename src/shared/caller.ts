import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { CLIENT_ENV } from './client-env.ts';
import { Refused } from './errors.ts';

export type Env = Readonly<Record<string, string | undefined>>;

/** Whoever asked. Only entry points read `process`, so that one process can serve many callers. */
export interface Caller {
  cwd: string;
  env: Env;
  /** The call came through the resident, with only those variables that judging needs. */
  viaResident?: boolean;
}

/** The folder may have been deleted, as a finished worktree is. */
export function callerFromProcess(running: { cwd(): string; env: Env }): Caller {
  const { env } = running;
  try {
    return { cwd: running.cwd(), env };
  } catch {
    return { cwd: env.PWD ?? '/', env };
  }
}

/** Makes the resident hand a call back, to be judged cold. */
export class NeedsCallerProcess extends Error {}

/** For work that needs all of the caller's environment: the project's own commands, a person's, or a fleet's. */
export function assertCallerProcess({ viaResident: relayed }: Caller): void {
  if (relayed) throw new NeedsCallerProcess();
}

export const homeDir = (env: Env): string => (process.platform === 'win32' && env.USERPROFILE) || env.HOME || homedir();

export const claudeDir = (env: Env): string => resolve(env[CLIENT_ENV.configDir] || join(homeDir(env), '.claude'));

export const strutDir = (env: Env): string => join(claudeDir(env), 'strut');

export const isAgent = (env: Env): boolean => Boolean(env[CLIENT_ENV.isAgent]);

export function assertHuman(env: Env, command: string): void {
  if (!isAgent(env)) return;
  throw new Refused(
    `Only a person can run \`${command}\`, and this shell is the agent's. Next: the person types \`${command}\` alone as a chat message, with no \`!\` before it, or runs it in their own terminal`,
  );
}
