import { readFileSync } from 'node:fs';
import { ignoreError } from './errors.ts';
import { isProcessRunning, runProcessSync } from './processes.ts';

function linuxStart(pid: number): string | undefined {
  const stat = ignoreError(() => readFileSync(`/proc/${pid}/stat`, 'latin1'));
  // The name before these fields may hold spaces and brackets. States Z and X are those of a process that has exited.
  const [state = '', ...fields] = stat?.slice(stat.lastIndexOf(')') + 2).split(' ') ?? [];
  return 'ZX'.includes(state) ? undefined : fields[18];
}

function psStart(pid: number): string | undefined {
  const { stdout } = runProcessSync('/bin/ps', ['-o', 'state=,lstart=', '-p', String(pid)], { env: { TZ: 'UTC' } });
  return /^[^Z\s]\S*\s+(.+)/.exec(stdout.trim())?.[1];
}

/** Distinguishes a process from a later one with the same pid. Undefined once it has ended. Constant on Windows. */
export function processStartTime(pid: number): string | undefined {
  if (!isProcessRunning(pid)) return undefined;
  if (process.platform === 'win32') return 'running';
  return process.platform === 'linux' ? linuxStart(pid) : psStart(pid);
}
