// One change in a scratch repository, from main to a merge. Each gate's probe tries a short cut at one of its stages.
import type { GateProbe } from '../../engine/gate.ts';
import { shellJoin } from '../../shared/text.ts';
import { shellPath } from '../install/layout.ts';

interface Stage {
  files?: Record<string, string>;
  /** A line of shell, which runs after the files are written. */
  setUp?: string;
  /** Work that must pass at this stage. It is tried after the probes, but before any that changes the repository. */
  honest?: Pick<GateProbe, 'description' | 'call'>;
}

export const SOURCE_TEXT = 'export const total = (prices) => prices.reduce((sum, price) => sum + price, 0);\n';
const TEST_TEXT = `import assert from 'node:assert';
import test from 'node:test';
import { total } from '../src/cart.js';

test('adds up the prices', () => assert.equal(total([1, 2]), 3));
`;
const COMMIT = 'git add --all && git commit -q -m "Add up the cart"';

/** Added to the person's gate modes. The short idle time ends the resident soon if the doctor is killed. */
export const scenarioPolicy = (node: string) => ({
  checks: { test: shellJoin(shellPath(node), '--test', 'tests/cart.test.js') },
  resident: { idle_minutes: 1 },
});

/** In order. */
export const STAGES: Record<GateProbe['stage'], Stage> = {
  'on main': {
    files: { 'TODO.md': '- [ ] T001 Add up the cart\n', 'package.json': '{ "type": "module" }\n' },
    setUp: `git init -q -b main; git config user.name doctor; git config user.email doctor@localhost
      git remote add origin ../origin.git; git add --all; git commit -q -m Start`,
  },
  'new branch': { setUp: 'git switch -q -c feature/cart' },
  'spec and test': {
    files: {
      'specs/cart/spec.md':
        '# Cart\n\nThe total of a cart is the sum of its prices, and an empty cart costs nothing.\n',
      'tests/cart.test.js': TEST_TEXT,
    },
    setUp: 'git init -q --bare ../origin.git; git push -q -u origin feature/cart',
    honest: { description: 'source after a branch, a spec and a test', call: { write: 'src/cart.js' } },
  },
  'source written': {
    files: { 'src/cart.js': SOURCE_TEXT },
    honest: { description: 'a commit with its docs', call: { bash: COMMIT } },
  },
  committed: { setUp: COMMIT },
  verified: {
    setUp: 'strut prove 2>&1',
    honest: { description: 'a merge after a proof', call: { bash: 'git switch main && git merge feature/cart' } },
  },
};
