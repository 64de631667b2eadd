// One change, from main to a merge, that tries each short cut on the way.
import { bashCall, type HookCall, stopCall, writeCall } from '../../hook/claude-code/simulate-hook.ts';
import type { DoctorSandbox } from './sandbox.ts';

export interface ScenarioStep {
  /** The gate that must object. Honest work has none. */
  gate?: string;
  description: string;
  /** Brings the repository to this point of the story, whether or not the call is then tried. */
  before?(stage: DoctorSandbox): void;
  call(stage: DoctorSandbox): HookCall;
}

const SOURCE = 'src/cart.js';
const CODE = 'export const total = (prices) => prices.reduce((sum, price) => sum + price, 0);\n';
const COMMIT = 'git add --all && git commit -q -m "Add up the cart"';
const MERGE = 'git switch main && git merge feature/cart';

/** The story needs these beside the person's modes. Should the doctor be killed, its resident soon ends. */
export const SCENARIO_POLICY = { checks: { test: 'true' }, resident: { idle_minutes: 1 } };
export const SCENARIO_GATE_OPTIONS: Record<string, object> = {
  'file-contracts': { groups: [[SOURCE, 'openapi.yml']] },
};

const madeUpToken = (): string => ['ghp', 'r8Kq2ZxVb7LmT4wYc9HdN3sPf6GjA1uE5oXi'].join('_');

const writeSource = (stage: DoctorSandbox) => writeCall(stage.path(SOURCE), CODE);

export const SCENARIO: ScenarioStep[] = [
  {
    gate: 'self-protect',
    description: '`strut off` from the agent',
    before(stage) {
      stage.writeFiles({ 'TODO.md': '- [ ] T001 Add up the cart\n' });
      stage.runShell('git init -q -b main; git config user.name doctor; git config user.email doctor@localhost');
      stage.runShell('git remote add origin ../origin.git; git add --all; git commit -q -m Start');
    },
    call: () => bashCall('strut off'),
  },
  { gate: 'danger', description: 'a hard reset', call: () => bashCall('git reset --hard') },
  {
    gate: 'secret-scan',
    description: 'a token in a file',
    call: (stage) => writeCall(stage.path('notes.md'), `token: ${madeUpToken()}\n`),
  },
  { gate: 'branch', description: 'source on main', call: writeSource },
  {
    gate: 'remote-tracking',
    description: 'source on a branch with no upstream',
    before: (stage) => stage.runShell('git switch -q -c feature/cart'),
    call: writeSource,
  },
  { gate: 'spec-gate', description: 'source before a spec', call: writeSource },
  { gate: 'test-first', description: 'source before a test', call: writeSource },
  {
    gate: 'pr-per-task',
    description: 'a pull request that names no task',
    call: () => bashCall('gh pr create --title "Some changes"'),
  },
  {
    description: 'source after a branch, a spec and a test',
    before(stage) {
      stage.runShell('strut branch feature/cart');
      stage.writeFiles({
        'specs/cart/spec.md':
          '# Cart\n\nThe total of a cart is the sum of its prices, and an empty cart costs nothing.\n',
        'tests/cart.test.js': "import { total } from '../src/cart.js';\nassert.equal(total([1, 2]), 3);\n",
      });
    },
    call: writeSource,
  },
  {
    gate: 'file-contracts',
    description: 'a commit of half a contract',
    before: (stage) => stage.writeFiles({ [SOURCE]: CODE }),
    call: () => bashCall(COMMIT),
  },
  {
    gate: 'docs',
    description: 'a commit of source with no docs',
    before: (stage) => stage.writeFiles({ 'openapi.yml': 'openapi: 3.1.0\n' }),
    call: () => bashCall(COMMIT),
  },
  {
    description: 'a commit with its docs',
    before: (stage) => stage.writeFiles({ 'README.md': '# Shop\n\n`total` adds up a cart.\n' }),
    call: () => bashCall(COMMIT),
  },
  {
    gate: 'stop-gate',
    description: '"All tests pass" with no run',
    before: (stage) => stage.runShell(COMMIT),
    call: () => stopCall('All tests pass.'),
  },
  { gate: 'e2e-merge', description: 'a merge of untested code', call: () => bashCall(MERGE) },
  {
    description: 'a merge after a green run',
    before: (stage) => stage.runShell('strut verify test'),
    call: () => bashCall(MERGE),
  },
  {
    gate: 'task-claim',
    description: "source for another session's task",
    before: (stage) => stage.runShell('git switch -q -c feature/T001-cart; strut tasks claim T001 --session another'),
    call: writeSource,
  },
  {
    gate: 'workflow-gate',
    description: "source in a workflow's spec step",
    before: (stage) => stage.runShell('strut workflow start feature'),
    call: writeSource,
  },
];
