import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Files } from '../../support/repo.ts';
import { must, workflow } from '../../support/running-workflow.ts';
import { checksOf, nodeTest, policy, shopWithoutNpm } from './checking.ts';

const OLD = { 'tests/old.test.js': nodeTest('needs a database', false) };
const WORK = { 'src/tax.js': '1', 'tests/tax.test.js': nodeTest('taxes', true) };
const scripts = (named: object) => ({ 'package.json': JSON.stringify({ type: 'module', scripts: named }) });

function onBranch(base: Files, work: Files) {
  const s = shopWithoutNpm(base);
  s.repo.branch('work').put(work);
  return s;
}

test('a test that fails on the base is named at the start, and holds up neither a check nor e2e-merge', async () => {
  const s = onBranch(OLD, {});
  const named = '1 test already fails on the base: tests/old.test.js: needs a database.';
  expect(await must(workflow(s, 'start', 'feature'))).toContain(named);
  await must(s.person('workflow', 'reset'));
  s.repo.commit(WORK);
  const printed = await must(s.strut('verify', 'test'));
  expect(printed).toMatch(/^test +fails as on the base \(2 passed, 1 failed\)$/m);
  expect(printed).toContain(named);
  s.repo.git('switch', '-q', 'main');
  expect((await s.call('Bash', { command: 'git merge work' })).gates).toEqual(['proof']);
  expect((await s.strut('log')).stdout.match(/baseline \w+/g)).toEqual(['baseline failed']);
});

test('it is still no ground for saying that the tests pass', async () => {
  const s = onBranch(OLD, WORK);
  await must(s.strut('verify', 'test'));
  expect((await s.fire('Stop', { last_assistant_message: 'All tests pass.' })).text).toContain('needs a database');
});

const throwing = (expression: string) => ({
  'tests/old.test.js': `import test from 'node:test';\nimport * as cart from '../src/cart.js';\ntest('old', () => { throw new Error(${expression}); });`,
});

test.each<[string, Files, Files]>([
  ['another test fails too', OLD, { ...WORK, 'src/util.js': 'throw 1' }],
  ['it now fails in another way', throwing('Object.keys(cart).join()'), { 'src/cart.js': 'export const sum = 1;' }],
  ['no test passes', { ...OLD, 'tests/util.test.js': null }, { 'src/tax.js': '1' }],
  [
    'its file still does not load, and has gained a test',
    { 'tests/old.test.js': '(' },
    { 'tests/old.test.js': '( // new' },
  ],
  [
    "the script ends there, before the branch's tests",
    {
      ...OLD,
      ...policy({
        checks: { test: 'node --test tests/old.test.js tests/util.test.js && node --test tests/tax.test.js' },
      }),
    },
    WORK,
  ],
  ['the runner is unknown', policy({ checks: { test: 'echo failed; exit 1' } }), WORK],
])('the check fails where %s', async (_, base, work) => {
  expect(await (await checksOf(onBranch(base, work))).verify(['test'])).toMatchObject([{ state: 'failed' }]);
});

test('on the protected branch itself, a failing test is a failure', async () => {
  expect((await shopWithoutNpm(OLD).strut('verify', 'test')).code).toBe(1);
});

/** Stands in for a compiler that fails on any file which holds the word. */
const TSC = { 'node_modules/.bin/tsc': '#!/bin/sh\ntest -e tsconfig.json && ! grep -rq MISTYPED src\n' };
const CONFIG = { 'tsconfig.json': '{}' };
const MISTYPED = { 'src/old.js': 'MISTYPED' };

test.each<[string, Files, Files, string]>([
  ['a guess that fails on the base does not count', { ...CONFIG, ...MISTYPED }, WORK, 'fails-on-base'],
  ['a guess that the branch breaks does', CONFIG, MISTYPED, 'failed'],
  ['so does one that the branch sets up', {}, { ...CONFIG, ...MISTYPED }, 'failed'],
  ["and the project's own script", { ...CONFIG, ...MISTYPED, ...scripts({ typecheck: 'tsc' }) }, WORK, 'failed'],
])('%s', async (_, base, work, state) => {
  const s = onBranch({ ...base, ...TSC }, work);
  chmodSync(join(s.dir, 'node_modules/.bin/tsc'), 0o755);
  const checks = await checksOf(s);
  expect(await checks.verify(['typecheck'])).toMatchObject([{ state }]);
  expect(await checks.problems(['typecheck'])).toHaveLength(state === 'failed' ? 1 : 0);
});

test.each([
  ['a tool was missing', 'runner', {}],
  ['dependencies were not installed', 'test -e node_modules/.bin/runner', { 'node_modules/.bin/other': '' }],
])('the base is checked again where it failed because %s', async (_, command, before) => {
  const s = onBranch(policy({ checks: { test: command } }), before);
  expect(await must(workflow(s, 'start', 'feature'))).toContain('does not pass on the base');
  await must(s.person('workflow', 'reset'));
  s.repo.put({ 'node_modules/.bin/runner': '#!/bin/sh' });
  chmodSync(join(s.dir, 'node_modules/.bin/runner'), 0o755);
  expect(await must(workflow(s, 'start', 'feature'))).not.toContain('does not pass on the base');
});
