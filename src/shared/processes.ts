// All child processes are started through this module.
import { type ChildProcess, type SpawnOptions, spawn, spawnSync } from 'node:child_process';
import type { Caller, Env } from './caller.ts';
import { errorCode } from './errors.ts';

/** The time between SIGTERM and SIGKILL, in which a program such as git removes its lock files. */
const GRACE_MS = 2000;
const MAX_OUTPUT_BYTES = 1 << 29;

interface ProcessOptions {
  cwd?: string;
  env: Env;
  input?: string;
  /** The time limit. */
  seconds?: number;
}

interface AsyncProcessOptions extends ProcessOptions {
  signal?: AbortSignal;
  /** The limit on standard output. */
  maxBytes?: number;
  /** Receives standard output as it arrives. The result's `stdout` is then empty. */
  onOutput?(text: string): void;
  /** Kills the process group when the program exits. Its descriptor 3 is a pipe that closes when strut exits. */
  endsChildren?: boolean;
}

export interface ProcessResult<Output = string> {
  /** Null if it did not start, was stopped, or was killed by a signal. */
  exitCode: number | null;
  stdout: Output;
  stderr: string;
  /** Why strut stopped it. */
  stopped?: 'timed out' | 'interrupted' | 'printed too much';
  /** Why it could not start. */
  startError?: Error;
  signal?: NodeJS.Signals | null;
}

export function isProcessRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

function signalGroup(child: ChildProcess, name: NodeJS.Signals): void {
  try {
    if (child.pid) process.kill(-child.pid, name);
  } catch {
    child.kill(name); // The group is gone already, or the system has none.
  }
}

/** Starts a process. Waiting for it and stopping it are up to the caller. */
export const startProcess = (program: string, args: string[], options: SpawnOptions): ChildProcess =>
  spawn(program, args, { windowsHide: true, ...options });

/** Starts a Node process that outlives this one. Its failure is not reported. */
export function startDetached(args: string[], { cwd, env }: Caller): void {
  startProcess(process.execPath, args, { cwd, env, detached: true, stdio: 'ignore' })
    .on('error', () => {})
    .unref();
}

/** Runs a program to completion, and never rejects. It gets a process group, so that stopping it stops its children too. */
export function runProcess(
  program: string,
  args: string[],
  { cwd, env, input, seconds, signal, maxBytes = MAX_OUTPUT_BYTES, onOutput, endsChildren }: AsyncProcessOptions,
): Promise<ProcessResult<Buffer>> {
  if (signal?.aborted)
    return Promise.resolve({ exitCode: null, stdout: Buffer.alloc(0), stderr: '', stopped: 'interrupted' });
  const stdio: SpawnOptions['stdio'] = [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'];
  if (endsChildren) stdio.push('pipe');
  const child = startProcess(program, args, { cwd, env, detached: true, stdio });
  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
  const ending: Pick<ProcessResult, 'stopped' | 'startError'> = {};
  const timers: NodeJS.Timeout[] = [];
  let size = 0;

  return new Promise((resolve) => {
    function finish(): void {
      for (const timer of timers) clearTimeout(timer);
      signal?.removeEventListener('abort', interrupt);
      if (ending.stopped) signalGroup(child, 'SIGKILL');
      for (const stream of child.stdio ?? []) stream?.destroy();
      const exitCode = ending.stopped || ending.startError ? null : child.exitCode;
      const output = { stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() };
      resolve({ exitCode, signal: child.signalCode, ...output, ...ending });
    }
    function stop(why: ProcessResult['stopped']): void {
      if (ending.stopped) return;
      ending.stopped = why;
      signalGroup(child, 'SIGTERM');
      timers.push(setTimeout(finish, GRACE_MS));
    }
    const interrupt = () => stop('interrupted');
    signal?.addEventListener('abort', interrupt);
    if (seconds !== undefined) timers.push(setTimeout(stop, seconds * 1000, 'timed out'));

    if (onOutput) child.stdout?.setEncoding('utf8').on('data', onOutput);
    else
      child.stdout?.on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size > maxBytes) stop('printed too much');
        else stdout.push(chunk);
      });
    child.stderr?.on('data', (chunk: Buffer) => stderr.push(chunk));
    child.stdin?.on('error', () => {}).end(input); // if it closes its input early, the exit code says why
    child.on('error', (error) => {
      ending.startError = error;
      finish();
    });
    child.on('exit', () => {
      if (!endsChildren) return;
      signalGroup(child, 'SIGKILL');
      // A daemon that left the group may still hold the pipe.
      timers.push(setTimeout(finish, GRACE_MS).unref());
    });
    child.on('close', finish);
  });
}

/** Blocks the event loop, so it is only for commands such as install and doctor. */
export function runProcessSync(
  program: string,
  args: string[],
  { seconds, ...options }: ProcessOptions & { shell?: boolean },
): ProcessResult {
  const fixed = { timeout: seconds && seconds * 1000, maxBuffer: MAX_OUTPUT_BYTES, encoding: 'utf8' } as const;
  const { status, stdout, stderr, error, signal } = spawnSync(program, args, { ...options, ...fixed });
  const ending = errorCode(error) === 'ETIMEDOUT' ? ({ stopped: 'timed out' } as const) : { startError: error };
  return { exitCode: status, stdout: stdout ?? '', stderr: stderr ?? '', signal, ...ending };
}

/** Why a process failed, for a message: what it printed on standard error, or else how it ended. */
export const failureCause = ({ stderr, startError, stopped, signal, exitCode }: ProcessResult<unknown>): string =>
  stderr.trim() || startError?.message || `it ${stopped ?? `ended with ${signal ?? exitCode}`}`;
