import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import type { Env } from '../base/caller.ts';
import { codeOf, Refused } from '../base/errors.ts';
import { compileChunks } from './code-cache.ts';

/** Fits the package at `root` to this Node: npm may have skipped the addon, or built it for another. */
export function readyPackage(root: string, env: Env): void {
  const script = join(root, 'scripts', 'dependencies.mjs');
  const { status, stderr } = spawnSync(process.execPath, [script, '--addon'], {
    env,
    stdio: ['ignore', 'inherit', 'pipe'],
    encoding: 'utf8',
  });
  if (status !== 0) throw new Refused(stderr.trim());
  try {
    compileChunks(root);
  } catch (error) {
    // The package may be root's. Its own `strut` then starts more slowly, and the runtime still gets its caches.
    if (!codeOf(error)) throw error;
  }
}
