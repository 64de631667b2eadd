import { rm } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import type { TestProject } from 'vitest/node';
import { walk } from '../../src/base/files.ts';
import { temporaryFolder } from '../../src/base/temporary.ts';
import { stopResident } from '../../src/resident/address.ts';

declare module 'vitest' {
  export interface ProvidedContext {
    scratchRoot: string;
  }
}

export default function setup(project: TestProject): () => Promise<void> {
  const scratchRoot = temporaryFolder('test');
  project.provide('scratchRoot', scratchRoot);
  return async () => {
    for (const path of [...walk(scratchRoot)]) if (basename(path) === 'resident') stopResident(dirname(path));
    // Not at once, or vitest misses its workers' exit and reports that they hang.
    await rm(scratchRoot, { recursive: true, force: true, maxRetries: 3 });
  };
}
