import type { ChildProcess } from 'node:child_process';
import { errorCode } from './errors.ts';

export function isProcessRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

/** Signals a child that was started `detached`, and all that it has started. */
export function signalProcessGroup(child: ChildProcess, name: NodeJS.Signals): void {
  try {
    if (child.pid) process.kill(-child.pid, name);
  } catch {
    child.kill(name); // The group is gone already, or the system has none.
  }
}
