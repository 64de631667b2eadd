import { spawn } from 'node:child_process';
import type { Caller } from './caller.ts';

/** Starts a Node that outlives this one. Nobody hears of its failure. */
export function startDetached(args: string[], { cwd, env }: Caller): void {
  spawn(process.execPath, args, { cwd, env, detached: true, stdio: 'ignore', windowsHide: true })
    .on('error', () => {})
    .unref();
}
