import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';

declare module 'vitest' {
  export interface ProvidedContext {
    scratchRoot: string;
  }
}

export default function setup(project: TestProject): () => void {
  const scratchRoot = realpathSync(mkdtempSync(join(tmpdir(), 'strut-test-')));
  project.provide('scratchRoot', scratchRoot);
  return () => rmSync(scratchRoot, { recursive: true, force: true, maxRetries: 3 });
}
