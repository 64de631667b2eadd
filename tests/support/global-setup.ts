import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { createTempFolder } from '../../src/shared/temp-folder.ts';
import { PREPARED_REPOS } from './prepared.ts';

declare module 'vitest' {
  export interface ProvidedContext {
    scratchRoot: string;
  }
}

export default function setup(project: TestProject): () => Promise<void> {
  const scratchRoot = createTempFolder('test');
  process.env[PREPARED_REPOS] = mkdtempSync(join(scratchRoot, 'prepared-'));
  project.provide('scratchRoot', scratchRoot);
  return async () => {
    // Not at once, or vitest misses its workers' exit and reports that they hang.
    await rm(scratchRoot, { recursive: true, force: true, maxRetries: 3 });
  };
}
