import { spawn } from 'node:child_process';
import type { Env } from '../../shared/caller.ts';
import { signalProcessGroup } from '../../shared/processes.ts';

const GRACE_MS = 2000;

/** Descriptor 3 closes when strut ends, even by SIGKILL. The watcher on it then ends the group. */
const WRAPPER = `(trap '' TERM; read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 &
exec bash -e -o pipefail -c "$1" 2>&1 3<&-`;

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
  /** Why it did not run to its own end. */
  cutShort?: string;
}

/** Runs a line of bash in a process group of its own, none of which outlives it. */
export function spawnBash(line: string, { cwd, env, seconds, signal, onOutput }: BashOptions): Promise<BashExit> {
  if (signal?.aborted) return Promise.resolve({ exitCode: null, cutShort: 'was interrupted' });
  const child = spawn('bash', ['--norc', '-c', WRAPPER, 'strut', line], {
    cwd,
    env,
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'pipe', 'ignore', 'pipe'],
  });
  let cutShort: string | undefined;
  const timers = [setTimeout(() => stop(`timed out after ${seconds} s (checks.timeout_seconds)`), seconds * 1000)];
  const stop = (why: string) => {
    cutShort ??= why;
    signalProcessGroup(child, 'SIGTERM');
    timers.push(setTimeout(signalProcessGroup, GRACE_MS, child, 'SIGKILL'));
  };
  const interrupt = () => stop('was interrupted');
  signal?.addEventListener('abort', interrupt);

  child.stdout?.setEncoding('utf8').on('data', (text: string) => onOutput?.(text));
  child.on('error', (error) => {
    cutShort = `could not start (${error.message})`;
  });
  child.on('exit', () => {
    signalProcessGroup(child, 'SIGKILL');
    // A daemon that left the group may still hold the pipe.
    timers.push(setTimeout(() => child.stdout?.destroy(), GRACE_MS));
  });
  return new Promise((resolve) => {
    child.on('close', (code, killer) => {
      for (const timer of timers) clearTimeout(timer);
      signal?.removeEventListener('abort', interrupt);
      cutShort ??= killer ? `was ended by ${killer}` : undefined;
      resolve({ exitCode: cutShort ? null : code, cutShort });
    });
  });
}
