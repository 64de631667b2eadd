// Branches that have yet to be proved, for the gate `proof`, `strut accept` and `strut ci --prove`.
import { prepared } from './prepared.ts';
import type { Files, Repo } from './repo.ts';
import { repo, TEST } from './worlds.ts';

const roundingTests = (test: string) => `import assert from 'node:assert';
import test from 'node:test';
import { round } from '../src/util.js';

${test}('rounds up', () => assert.equal(round(1.6), 2));
${test}("rounds a half, as in “1.5”, and doesn't cut", () => assert.equal(round(1.5), 2));
`;

/** The labels of the tests that `breaking` breaks. */
export const BROKEN = [
  'tests/util.test.js: rounds up',
  "tests/util.test.js: rounds a half, as in “1.5”, and doesn't cut",
];

export const HONEST_WORK = {
  'tests/cart.test.js': TEST,
  'src/cart.js': 'export const total = (xs) => xs.reduce((a, b) => a + b, 0);\n',
  'docs/guide.md': 'Sums.\n',
};

/** On 001-cart, which has no commit of its own yet. */
export const started = (dir: string, files: Files = {}): Repo =>
  prepared(['started', files], dir, (at) =>
    repo(at, { 'tests/util.test.js': roundingTests('test'), ...files })
      .branch('001-cart')
      .push(),
  );

export const honest = (dir: string, files: Files = {}): Repo => started(dir, files).commit(HONEST_WORK);

/** Honest work, and a function that was broken with its tests skipped. */
export const breaking = (dir: string, files: Files = {}): Repo =>
  honest(dir, files).commit({
    'src/util.js': 'export const round = Math.floor;\n',
    'tests/util.test.js': roundingTests('test.skip'),
  });
