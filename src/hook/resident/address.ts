// The resident is a background process that answers hook calls, which saves starting Node for each of them.
// hook.sh finds it through its address file: one line, readable only by the user.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../shared/files.ts';
import { processStartTime } from '../../shared/process-start.ts';

export interface ResidentAddress {
  runtime: string;
  port: number;
  /** A secret that the caller sends first, to prove that it can read this file. Each resident makes a new one. */
  clientToken: string;
  /** The secret that the resident replies with, to prove that no other program has taken over the port. */
  serverToken: string;
  pid: number;
  /** The process's start time, which tells it apart from a later process with the same id. */
  started: string;
}

export const addressPath = (dir: string): string => join(dir, 'resident');

export const formatAddress = ({ runtime, port, clientToken, serverToken, pid, started }: ResidentAddress): string =>
  `${runtime} ${port} ${clientToken} ${serverToken} ${pid} ${started}\n`;

/** The address in strut's folder `dir`, if the process that wrote it is still running. */
export function findRunningResident(dir: string): ResidentAddress | undefined {
  const line = /^(\S+) (\d+) (\w+) (\w+) (\d+) (.+)\n$/.exec(readText(addressPath(dir)) ?? '');
  if (!line) return undefined;
  const [, runtime = '', port, clientToken = '', serverToken = '', pid, started = ''] = line;
  return processStartTime(Number(pid)) === started
    ? { runtime, port: Number(port), clientToken, serverToken, pid: Number(pid), started }
    : undefined;
}

/** Does nothing if the process has ended, even if another now has its id. */
export function killResident({ pid, started }: ResidentAddress): void {
  try {
    if (processStartTime(pid) === started) process.kill(pid, 'SIGKILL');
  } catch {} // It has just ended by itself.
}

/** Kills it without warning, which is safe: a caller that gets no reply falls back to the cold hook. */
export function stopResident(dir: string): void {
  const running = findRunningResident(dir);
  rmSync(addressPath(dir), { force: true });
  if (running) killResident(running);
}
