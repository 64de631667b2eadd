import { defineConfig } from 'vitest/config';

export default defineConfig({
  resolve: { alias: { 'strut/module': `${import.meta.dirname}/src/engine/api.ts` } },
  test: {
    include: ['tests/**/*.test.ts'],
    globalSetup: 'tests/support/global-setup.ts',
    maxWorkers: '100%',
    // Tests start real git, Node and client processes, which a busy machine slows many times over.
    testTimeout: 240_000,
    hookTimeout: 120_000,
  },
});
