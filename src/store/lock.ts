// A lock for work that never yields. proper-lockfile's heartbeat cannot beat during such work, and costs more than it.
import { mkdirSync, rmdirSync } from 'node:fs';
import { codeOf } from '../base/errors.ts';
import { statOf } from '../base/files.ts';

/** A lock this old was left by a killed process. */
const STALE_MS = 2000;

export class Locked extends Error {}

function take(lock: string): boolean {
  try {
    mkdirSync(lock);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}

function release(lock: string): void {
  try {
    rmdirSync(lock);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
  }
}

/** Runs `work` while holding the folder `PATH.lock`. Throws `Locked` if another process holds it. */
export function whileLocked(path: string, work: () => void): void {
  const lock = `${path}.lock`;
  if (!take(lock)) {
    const held = statOf(lock);
    if (held && held.mtimeMs < Date.now() - STALE_MS) release(lock);
    if (!take(lock)) throw new Locked();
  }
  try {
    work();
  } finally {
    release(lock);
  }
}
