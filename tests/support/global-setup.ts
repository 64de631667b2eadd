import { rm } from 'node:fs/promises';
import type { TestProject } from 'vitest/node';
import { temporaryFolder } from '../../src/base/temporary.ts';

declare module 'vitest' {
  export interface ProvidedContext {
    scratchRoot: string;
  }
}

export default function setup(project: TestProject): () => Promise<void> {
  const scratchRoot = temporaryFolder('test');
  project.provide('scratchRoot', scratchRoot);
  return async () => {
    // Not at once, or vitest misses its workers' exit and reports that they hang.
    await rm(scratchRoot, { recursive: true, force: true, maxRetries: 3 });
  };
}
