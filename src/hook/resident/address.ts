// The file through which the relay finds the resident: one line, readable only by its user.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../shared/files.ts';
import { processStartTime } from '../../shared/process-start.ts';

export interface ResidentAddress {
  runtime: string;
  port: number;
  /** What a caller says first. It is worthless once this resident has gone. */
  clientToken: string;
  /** What only this resident can answer. */
  serverToken: string;
  pid: number;
  started: string;
}

export const addressPath = (dir: string): string => join(dir, 'resident');

export const formatAddress = ({
  runtime,
  port,
  clientToken: greeting,
  serverToken: proof,
  pid,
  started,
}: ResidentAddress): string => `${runtime} ${port} ${greeting} ${proof} ${pid} ${started}\n`;

/** Undefined unless the process that wrote it is still there. */
export function findRunningResident(dir: string): ResidentAddress | undefined {
  const line = /^(\S+) (\d+) (\w+) (\w+) (\d+) (.+)\n$/.exec(readText(addressPath(dir)) ?? '');
  if (!line) return undefined;
  const [, runtime = '', port, greeting = '', proof = '', pid, started = ''] = line;
  return processStartTime(Number(pid)) === started
    ? { runtime, port: Number(port), clientToken: greeting, serverToken: proof, pid: Number(pid), started }
    : undefined;
}

function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has just ended by itself.
  }
}

/** Does nothing if the process has ended, even if another now has its id. */
export function killResident({ pid, started }: ResidentAddress): void {
  if (processStartTime(pid) === started) kill(pid);
}

/** Callers that lose it fall back, so it needs no notice. */
export function stopResident(dir: string): void {
  const running = findRunningResident(dir);
  rmSync(addressPath(dir), { force: true });
  if (running) kill(running.pid);
}
