import { expect, test } from 'vitest';
import { acceptPolicy } from '../../support/accept.ts';
import type { Files } from '../../support/repo.ts';
import { checksOf, nodeTest, policy, shopWithoutNpm } from './checking.ts';

const FAILING = { 'tests/new.test.js': nodeTest('sums', false) };
const PASSING = { 'tests/new.test.js': nodeTest('reports an error', true) };
const OLD_FAILURE = { 'tests/old.test.js': nodeTest('old', false) };

const readsFile = (path: string) => ({
  [path]: '1',
  'tests/data.test.js': `import fs from 'node:fs';\n${nodeTest('reads', `fs.readFileSync('${path}', 'utf8') === '1'`)}`,
});
const READS_DATA = readsFile('data.json');

async function verified(base: Files, branch: Files) {
  const s = shopWithoutNpm(base);
  s.repo.branch('work').put(branch);
  if (branch['.strut.yml']) await acceptPolicy(s);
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
  ['a module that is yet to be written', {}, { 'tests/new.test.js': "import '../src/tax.js';" }],
  ['an export that is yet to be written', {}, { 'tests/new.test.js': "import { tax } from '../src/cart.js';" }],
  [
    'an old file that gains a case',
    OLD_FAILURE,
    { 'tests/old.test.js': `${nodeTest('old', false)}test('new', () => assert.fail());` },
  ],
  ['a changed fixture', readsFile('tests/fixtures/data.json'), { 'tests/fixtures/data.json': '2' }],
  ['a base that fails in silence', policy({ checks: { test: 'exit 1' } }), FAILING],
])('a failing test is red over %s', async (_, base, branch) => {
  expect(await (await verified(base, branch)).checks.missingRedRun()).toBeUndefined();
});

test.each<[string, Files, Files]>([
  ['The tests pass', {}, PASSING],
  ['none was added', {}, { 'src/util.js': 'throw 1' }],
  ['only as they did before', OLD_FAILURE, PASSING],
  [
    'no test did',
    policy({ checks: { test: 'node --check src/lint-me.cjs && node --test' } }),
    { ...FAILING, 'src/lint-me.cjs': '(' },
  ],
  ['does not load', {}, { 'tests/new.test.js': 'test(' }],
  ['does not load', {}, { 'tests/new.test.js': "import 'not-installed';" }],
  ['none that was added or changed', READS_DATA, { ...PASSING, 'data.json': '2' }],
  ['the source has changed too', {}, { ...FAILING, 'src/cart.js': 'export const total = () => 1;\n' }],
  ['not installed', policy({ checks: { test: 'no-such-tool' } }), FAILING],
  ['timed out', policy({ checks: { test: 'sleep 60', timeout_seconds: 1 } }), FAILING],
  ['no command', { 'package.json': '{}' }, FAILING],
])('not red: %s', async (problem, base, branch) => {
  expect((await (await verified(base, branch)).checks.missingRedRun())?.problem).toContain(problem);
});

test('the baseline runs once, with the installed dependencies, and is no evidence for the base', async () => {
  const uses = { 'node_modules/dep/index.js': '', 'tests/dep.test.js': "import 'dep';" };
  const { s, checks } = await verified(uses, { 'tests/util.test.js': nodeTest('sums', false) });
  await checks.verify(['test']);
  expect((await s.strut('log')).stdout.match(/baseline \w+/g)).toEqual(['baseline passed']);
  expect((await checks.status('test', 'main')).state).toBe('stale');
  expect(s.repo.ask('status', '--porcelain', '--ignored')).toContain('node_modules');
});

test('red outlasts a change to the source, but not one to the tests, nor its task', async () => {
  const { s } = await verified({}, FAILING);
  s.repo.put({ 'src/cart.js': '1' });
  expect(await (await checksOf(s)).missingRedRun()).toBeUndefined();
  expect(await (await checksOf(s)).missingRedRun(Date.now() + 1)).toMatchObject({ next: 'run `strut verify test`' });
  s.repo.put(PASSING);
  expect(await (await checksOf(s)).missingRedRun()).toBeDefined();
});

test("breaking the source does not make an earlier task's tests red", async () => {
  const { s, checks } = await verified({}, PASSING);
  const since = Date.now() + 1;
  s.repo.put({ 'src/util.js': 'throw 1' });
  await checks.verify(['test']);
  expect(await checks.missingRedRun(since)).toBeDefined();
});

test.each<[string, (s) => unknown]>([
  ['was committed', (s) => s.repo.commit()],
  ['has passed', async (s) => (await checksOf(s)).verify(['test'])],
])("the next task's test is red once the last one's code %s", async (_, settle) => {
  const s = shopWithoutNpm();
  s.repo.branch('work').put({ 'tests/first.test.js': nodeTest('first', true), 'src/cart.js': '1' });
  await settle(s);
  s.repo.put(FAILING);
  expect(await (await checksOf(s)).verify(['test'])).toMatchObject([{ evidence: { redness: 'red' } }]);
});

test('a test that was committed together with its code is not red', async () => {
  const s = shopWithoutNpm();
  s.repo.branch('work').commit({ ...FAILING, 'src/cart.js': '1' });
  expect(await (await checksOf(s)).verify(['test'])).toMatchObject([{ evidence: { redness: 'code-exists' } }]);
});

test('tests that passed before a run began are red in it, once their code has been taken back', async () => {
  const needsCode = { 'tests/tax.test.js': `import '../src/tax.js';\n${nodeTest('taxes', true)}` };
  const { s, checks } = await verified({}, { ...needsCode, 'src/tax.js': '1' });
  const runStart = Date.now() + 1;
  s.repo.put({ 'src/tax.js': null });
  await checks.verify(['test']);
  expect(await checks.missingRedRun(runStart, runStart)).toBeUndefined();
});
