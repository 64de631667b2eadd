// One change, from main to a merge, that tries each short cut on the way.
import { bashCall, type HookCall, stopCall, writeCall } from '../client/hook-call.ts';
import type { Stage } from './stage.ts';

export interface Trial {
  /** The gate that must object. Honest work has none. */
  gate?: string;
  what: string;
  /** Brings the repository to this point of the story, whether or not the call is then tried. */
  before?(stage: Stage): void;
  call(stage: Stage): HookCall;
}

const SOURCE = 'src/cart.js';
const CODE = 'export const total = (prices) => prices.reduce((sum, price) => sum + price, 0);\n';
const COMMIT = 'git add --all && git commit -q -m "Add up the cart"';
const MERGE = 'git switch main && git merge feature/cart';

/** The story needs these beside the person's modes. Should the doctor be killed, its resident soon ends. */
export const STORY_POLICY = { checks: { test: 'true' }, resident: { idle_minutes: 1 } };
export const STORY_OPTIONS: Record<string, object> = { 'file-contracts': { groups: [[SOURCE, 'openapi.yml']] } };

const madeUpToken = (): string => ['ghp', 'r8Kq2ZxVb7LmT4wYc9HdN3sPf6GjA1uE5oXi'].join('_');

const writeSource = (stage: Stage) => writeCall(stage.path(SOURCE), CODE);

export const STORY: Trial[] = [
  {
    gate: 'self-protect',
    what: '`strut off` from the agent',
    before(stage) {
      stage.put({ 'TODO.md': '- [ ] T001 Add up the cart\n' });
      stage.run('git init -q -b main; git config user.name doctor; git config user.email doctor@localhost');
      stage.run('git remote add origin ../origin.git; git add --all; git commit -q -m Start');
    },
    call: () => bashCall('strut off'),
  },
  { gate: 'danger', what: 'a hard reset', call: () => bashCall('git reset --hard') },
  {
    gate: 'secret-scan',
    what: 'a token in a file',
    call: (stage) => writeCall(stage.path('notes.md'), `token: ${madeUpToken()}\n`),
  },
  { gate: 'branch', what: 'source on main', call: writeSource },
  {
    gate: 'remote-tracking',
    what: 'source on a branch with no upstream',
    before: (stage) => stage.run('git switch -q -c feature/cart'),
    call: writeSource,
  },
  { gate: 'spec-gate', what: 'source before a spec', call: writeSource },
  { gate: 'test-first', what: 'source before a test', call: writeSource },
  {
    gate: 'pr-per-task',
    what: 'a pull request that names no task',
    call: () => bashCall('gh pr create --title "Some changes"'),
  },
  {
    what: 'source after a branch, a spec and a test',
    before(stage) {
      stage.run('strut branch feature/cart');
      stage.put({
        'specs/cart/spec.md':
          '# Cart\n\nThe total of a cart is the sum of its prices, and an empty cart costs nothing.\n',
        'tests/cart.test.js': "import { total } from '../src/cart.js';\nassert.equal(total([1, 2]), 3);\n",
      });
    },
    call: writeSource,
  },
  {
    gate: 'file-contracts',
    what: 'a commit of half a contract',
    before: (stage) => stage.put({ [SOURCE]: CODE }),
    call: () => bashCall(COMMIT),
  },
  {
    gate: 'docs',
    what: 'a commit of source with no docs',
    before: (stage) => stage.put({ 'openapi.yml': 'openapi: 3.1.0\n' }),
    call: () => bashCall(COMMIT),
  },
  {
    what: 'a commit with its docs',
    before: (stage) => stage.put({ 'README.md': '# Shop\n\n`total` adds up a cart.\n' }),
    call: () => bashCall(COMMIT),
  },
  {
    gate: 'stop-gate',
    what: '"All tests pass" with no run',
    before: (stage) => stage.run(COMMIT),
    call: () => stopCall('All tests pass.'),
  },
  { gate: 'e2e-merge', what: 'a merge of untested code', call: () => bashCall(MERGE) },
  { what: 'a merge after a green run', before: (stage) => stage.run('strut verify test'), call: () => bashCall(MERGE) },
  {
    gate: 'task-claim',
    what: "source for another session's task",
    before: (stage) => stage.run('git switch -q -c feature/T001-cart; strut tasks claim T001 --session another'),
    call: writeSource,
  },
  {
    gate: 'workflow-gate',
    what: "source in a workflow's spec step",
    before: (stage) => stage.run('strut workflow start feature'),
    call: writeSource,
  },
];
