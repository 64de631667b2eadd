import { spawnSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { isWritableFolder, removeFolder } from '../../src/shared/temp-folder.ts';
import { PREPARED_REPOS } from './prepared.ts';

declare module 'vitest' {
  export interface ProvidedContext {
    scratchRoot: string;
  }
}

const MEMORY = '/dev/shm';
const NEEDED_BYTES = 16 * 2 ** 30;

/** The tests write a million small files, which is far quicker in memory. In a container that folder is tiny, and runs no program. */
function fitsInMemory(): boolean {
  if (!isWritableFolder(MEMORY)) return false;
  const { bavail, bsize } = statfsSync(MEMORY);
  const program = join(MEMORY, `strut-test-${process.pid}.sh`);
  writeFileSync(program, '#!/bin/sh\n', { mode: 0o700 });
  const runs = spawnSync(program).status === 0;
  rmSync(program);
  return runs && bavail * bsize >= NEEDED_BYTES;
}

export default function setup(project: TestProject): () => Promise<void> {
  const scratchRoot = realpathSync(mkdtempSync(join(fitsInMemory() ? MEMORY : tmpdir(), 'strut-test-')));
  process.env[PREPARED_REPOS] = mkdtempSync(join(scratchRoot, 'prepared-'));
  project.provide('scratchRoot', scratchRoot);
  // Not at once, or vitest misses its workers' exit and reports that they hang.
  return () => removeFolder(scratchRoot);
}
