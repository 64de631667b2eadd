import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { walk } from '../../src/base/files.ts';
import { stopResident } from '../../src/resident/address.ts';

declare module 'vitest' {
  export interface ProvidedContext {
    scratchRoot: string;
  }
}

export default function setup(project: TestProject): () => void {
  const scratchRoot = realpathSync(mkdtempSync(join(tmpdir(), 'strut-test-')));
  project.provide('scratchRoot', scratchRoot);
  return () => {
    for (const path of [...walk(scratchRoot)]) if (basename(path) === 'resident') stopResident(dirname(path));
    rmSync(scratchRoot, { recursive: true, force: true, maxRetries: 3 });
  };
}
