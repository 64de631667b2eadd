import type { BashExit, BashOptions, Caller } from '../../shared/caller.ts';
import { runProcess } from '../../shared/processes.ts';

/** File descriptor 3 closes when strut ends, even by SIGKILL. A background reader then kills the process group. */
const WRAPPER = `(trap '' TERM; read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 &
exec bash -e -o pipefail -c "$1" 2>&1 3<&-`;

/** Runs a bash command line in its own process group, and kills whatever it leaves running. */
export async function spawnBash(line: string, { onOutput = () => {}, ...options }: BashOptions): Promise<BashExit> {
  const args = ['--norc', '-c', WRAPPER, 'strut', line];
  const launch = { ...options, onOutput, endsChildren: true };
  const { exitCode, stopped, startError, signal } = await runProcess('bash', args, launch);
  if (exitCode !== null) return { exitCode };
  if (startError) return { exitCode, cutShort: `could not start (${startError.message})` };
  if (stopped === 'timed out')
    return { exitCode, cutShort: `timed out after ${options.seconds} s (checks.timeout_seconds)` };
  return { exitCode, cutShort: stopped ? 'was interrupted' : `was ended by ${signal}` };
}

/** Runs a line that can reach the project's own code, such as a check or a git hook, where the caller allows that. */
export const runProjectCode = (caller: Caller, line: string, options: BashOptions): Promise<BashExit> =>
  (caller.runProjectCode ?? spawnBash)(line, options);
