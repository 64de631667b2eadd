import { readFileSync } from 'node:fs';
import { isProcessRunning, runProcessSync } from './processes.ts';

function linuxStart(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    // The name before these fields may hold spaces and brackets.
    const [state = '', ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return 'ZX'.includes(state) ? undefined : fields[18];
  } catch {
    return undefined;
  }
}

function psStart(pid: number): string | undefined {
  const { stdout } = runProcessSync('/bin/ps', ['-o', 'state=,lstart=', '-p', String(pid)], { env: { TZ: 'UTC' } });
  return /^[^Z\s]\S*\s+(.+)/.exec(stdout.trim())?.[1];
}

/** Tells a process from a later one with its pid. Undefined once it has ended. Windows gives no start time. */
export function processStartTime(pid: number): string | undefined {
  if (!isProcessRunning(pid)) return undefined;
  if (process.platform === 'win32') return 'running';
  return process.platform === 'linux' ? linuxStart(pid) : psStart(pid);
}
