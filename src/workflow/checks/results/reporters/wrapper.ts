// For runners with no plugin API: strut's shim starts a wrapper, which starts the real program and reads its output.
import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { disableNestedReporting } from './report.ts';

/** Waits for the child, and makes its exit status this process's. */
export async function forwardExitStatus(child: ChildProcess): Promise<number> {
  const [code, signal] = (await once(child, 'close')) as [number | null, NodeJS.Signals];
  process.exitCode = code ?? 128 + constants.signals[signal];
  return process.exitCode;
}

/** Runs the program unchanged, for a call that gives no test results. */
export function passThrough(program: string, args: string[]): void {
  disableNestedReporting();
  forwardExitStatus(spawn(program, args, { stdio: 'inherit' }));
}

/** What a program prints, or an empty string if it cannot run. */
export const captureStdout = (program: string, args: string[]): string =>
  spawnSync(program, args, { encoding: 'utf8', maxBuffer: 1 << 28 }).stdout ?? '';
