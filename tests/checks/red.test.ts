import { expect, test } from 'vitest';
import type { Files } from '../support/repo.ts';
import { checksOf, nodeTest, policy, shop } from './checking.ts';

const FAILING = { 'tests/new.test.js': nodeTest('sums', false) };
const PASSING = { 'tests/new.test.js': nodeTest('reports an error', true) };
const OLD_FAILURE = { 'tests/old.test.js': nodeTest('old', false) };

async function verified(base: Files, branch: Files) {
  const s = shop(base);
  s.repo.branch('work').put(branch);
  const checks = await checksOf(s);
  await checks.verify(['test']);
  return { s, checks };
}

test.each<[string, Files, Files]>([
  ['a green base', {}, FAILING],
  ['a base that was red already', OLD_FAILURE, FAILING],
  ['a base with no tests', { tests: null, 'tests/util.test.js': null }, FAILING],
  [
    'a base with no test command',
    { 'package.json': '{}' },
    { ...FAILING, ...policy({ checks: { test: 'node --test' } }) },
  ],
  ['a base that fails in silence', policy({ checks: { test: 'exit 1' } }), FAILING],
])('a failing test is red over %s', async (_, base, branch) => {
  expect(await (await verified(base, branch)).checks.seenRed()).toBeUndefined();
});

test.each<[string, Files, Files]>([
  ['The tests pass', {}, PASSING],
  ['none was added', {}, { 'src/util.js': 'throw 1' }],
  ['only as they did before', OLD_FAILURE, PASSING],
  ['not installed', policy({ checks: { test: 'no-such-tool' } }), FAILING],
  ['timed out', policy({ checks: { test: 'sleep 60', timeout_seconds: 1 } }), FAILING],
  ['no command', { 'package.json': '{}' }, FAILING],
])('not red: %s', async (problem, base, branch) => {
  expect((await (await verified(base, branch)).checks.seenRed())?.problem).toContain(problem);
});

test('the baseline runs once, with the installed dependencies, and is no evidence for the base', async () => {
  const uses = { 'node_modules/dep/index.js': '', 'tests/dep.test.js': "import 'dep';" };
  const { s, checks } = await verified(uses, FAILING);
  await checks.verify(['test']);
  expect((await s.strut('log')).stdout.match(/baseline \w+/g)).toEqual(['baseline passed']);
  expect((await checks.standing('test', 'main')).state).toBe('stale');
  expect(s.repo.ask('status', '--porcelain', '--ignored')).toContain('node_modules');
});

test('red outlasts a change to the source, but not one to the tests, nor its task', async () => {
  const { s } = await verified({}, FAILING);
  s.repo.put({ 'src/cart.js': '1' });
  expect(await (await checksOf(s)).seenRed()).toBeUndefined();
  expect(await (await checksOf(s)).seenRed(Date.now() + 1)).toMatchObject({ next: 'run `strut verify test`' });
  s.repo.put(PASSING);
  expect(await (await checksOf(s)).seenRed()).toBeDefined();
});

test("breaking the source does not make an earlier task's tests red", async () => {
  const { s, checks } = await verified({}, PASSING);
  const since = Date.now() + 1;
  s.repo.put({ 'src/util.js': 'throw 1' });
  await checks.verify(['test']);
  expect(await checks.seenRed(since)).toBeDefined();
});
