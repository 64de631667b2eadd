import type { ChildProcess } from 'node:child_process';

/** Signals a child that was started `detached`, and all that it has started. */
export function signalGroup(child: ChildProcess, name: NodeJS.Signals): void {
  try {
    if (child.pid) process.kill(-child.pid, name);
  } catch {
    child.kill(name); // The group is gone already, or the system has none.
  }
}
