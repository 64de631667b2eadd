import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { CLIENT_ENV } from './client-env.ts';
import { ignoreError, Refused } from './errors.ts';

export type Env = Readonly<Record<string, string | undefined>>;

export interface BashOptions {
  cwd: string;
  env: Env;
  seconds: number;
  signal?: AbortSignal;
  onOutput?(text: string): void;
}

export interface BashExit {
  /** Null if a signal ended it, or it never started. */
  exitCode: number | null;
  /** Why it did not finish, such as "was interrupted". */
  cutShort?: string;
}

export type RunBash = (line: string, options: BashOptions) => Promise<BashExit>;

/** The folder and environment of a call. Only entry points read `process`, so one process can serve many callers. */
export interface Caller {
  cwd: string;
  env: Env;
  /** The call came through the resident process, so `env` holds only the variables that gates need. */
  viaResident?: boolean;
  /** Set where this process may not start the project's code itself, as when that has to run in the client's sandbox. */
  runProjectCode?: RunBash;
  /** Set where the project's code runs in that sandbox: a temporary folder that it can write, and its environment. */
  sandbox?: { tmpDir: string; env: Env };
}

/** The environment that the project's code starts from. The sandbox may keep some of the caller's variables from it. */
export const projectCodeEnv = ({ sandbox, env }: Caller): Env => sandbox?.env ?? env;

/** Falls back on PWD when the working folder has been deleted, as a finished worktree is. */
export function callerFromProcess(running: { cwd(): string; env: Env }): Caller {
  const { env } = running;
  return { cwd: ignoreError(() => running.cwd()) ?? env.PWD ?? '/', env };
}

/** Thrown in the resident process to hand the call back to the hook's own process. */
export class NeedsCallerProcess extends Error {}

/** Call this before work that needs the caller's whole environment: checks, human-only commands and S3 claims. */
export function assertCallerProcess({ viaResident }: Caller): void {
  if (viaResident) throw new NeedsCallerProcess();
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
