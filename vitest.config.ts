import { defineConfig } from 'vitest/config';

/** Tests that need an install, the client, a server or another project's toolchain. */
const SLOW = 'tests/**/*.slow.test.ts';

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: { name: 'quick', include: ['tests/**/*.test.ts'], exclude: [SLOW] } },
      { extends: true, test: { name: 'slow', include: [SLOW] } },
    ],
    globalSetup: 'tests/support/global-setup.ts',
    setupFiles: 'tests/support/file-setup.ts',
    // A worker loads the source once, not once for each file. strut keeps no state in its process.
    isolate: false,
    maxWorkers: '100%',
    // Tests start real git, Node and client processes, which a busy machine slows many times over.
    testTimeout: 240_000,
    hookTimeout: 120_000,
  },
});
