import { expect, test } from 'vitest';
import { createFileClassifier } from '../../src/project/repo/file-class.ts';
import { testPathFor } from '../../src/project/repo/test-path.ts';
import { scene } from '../support/scene.ts';
import { repo, TEST } from '../support/worlds.ts';
import { nodeTest, policy, shop } from '../workflow/checks/checking.ts';

const OLD = {
  'tests/old.test.js': TEST,
  'src/lib.rs': 'fn a() {}\n#[cfg(test)]\nmod tests {\n  #[test]\n  fn old() { f("}"); }\n}\n',
};
const gatesAfter = async (files) =>
  (await scene((dir) => repo(dir, OLD).branch('001-cart').push().put(files)).askWrite('src/new.js')).gates;

test.each([
  ['line comments', { 'tests/a.test.js': '// later\n\n' }],
  ['a block comment', { 'tests/a.test.js': '/*\ntest("x", () => {});\n*/\n' }],
  ['a docstring', { 'tests/test_a.py': '"""Tests.\n\nSoon.\n"""\n# soon\n' }],
  ['a comment after old code', { 'tests/old.test.js': TEST.replace(';', '; // checked') }],
  ['a deleted test', { 'tests/old.test.js': null }],
  ['a moved test', { 'tests/old.test.js': null, 'tests/moved.test.js': TEST }],
  ['new line endings and indentation', { 'tests/old.test.js': TEST.replaceAll('\n', '\r\n\t') }],
  ['notes in the test folder', { 'tests/README.md': 'Run them.\n' }],
  ['an ignored test', { 'dist/a.test.js': TEST }],
  ['Rust code after the test module', { 'src/lib.rs': `${OLD['src/lib.rs']}fn b() {}\n` }],
])('%s is no new test', async (_, files) => {
  expect(await gatesAfter(files)).toEqual(['test-first']);
});

test.each([
  ['a changed assertion', { 'tests/old.test.js': TEST.replace('5', '6') }],
  ['a fixture', { 'tests/fixtures/cart.txt': '2 3\n' }],
  [
    'a case inside a Rust file',
    { 'src/lib.rs': OLD['src/lib.rs'].replace('{\n  #', '{\n  #[test]\n  fn fresh() { g(); }\n  #') },
  ],
])('%s is one', async (_, files) => {
  expect(await gatesAfter(files)).toEqual([]);
});

test.each([
  ['export const x = 1;', 'tests/a.test.js changed, but no test case in it is new or has a new line of code.'],
  ["test.skip('a', () => f());", 'A test in tests/a.test.js is skipped'],
  ["test('a', () => {});", 'A test in tests/a.test.js is empty'],
])('the refusal says why %s does not count', async (text, why) => {
  const s = scene('no-test');
  s.repo.put({ 'tests/a.test.js': text });
  expect((await s.askWrite('src/new.js')).text).toContain(why);
});

test("a test that came in with main's updates is not the branch's", async () => {
  const merged = (dir) =>
    repo(dir)
      .branch('001-cart')
      .push()
      .git('switch', 'main')
      .commit(OLD)
      .git('switch', '001-cart')
      .git('merge', 'main');
  expect((await scene(merged).askWrite('src/new.js')).gates).toEqual(['test-first']);
});

test.each([
  'a.js',
  'a.tsx',
  'A.vue',
  'p/a.py',
  'p/a.go',
  'a.rs',
  'a.rb',
  'src/main/java/A.java',
  'A.cs',
  'a.ex',
  'a.c',
  'bin/run',
])('the test that it proposes for %s counts as one', async (source) =>
  expect(createFileClassifier([])(await testPathFor(undefined, source))).toBe('test'),
);

test('on refactor/, one green run counts until the branch is deleted', async () => {
  const s = shop();
  const refusal = async () => (await s.askWrite('src/new.js')).gates;
  await s.strut('verify', 'test');
  s.repo.branch('refactor/cart');
  expect(await refusal()).toEqual(['test-first']);
  await s.strut('verify', 'test');
  s.repo.commit({ 'src/util.js': 'throw 1;\n' });
  await s.strut('verify', 'test');
  expect(await refusal()).toEqual([]);
  s.repo
    .git('switch', '-q', 'main')
    .git('branch', '-qD', 'refactor/cart')
    .commit({ 'a.txt': '1' })
    .branch('refactor/cart');
  expect(await refusal()).toEqual(['test-first']);
});

test('require: red opens on a recorded failure, and stays open while tests are added', async () => {
  const s = shop(policy({ gates: { 'test-first': { require: 'red' } } }));
  const refusal = async () => (await s.askWrite('src/new.js')).gates;
  s.repo.branch('001-cart').put({ 'tests/a.test.js': nodeTest('a', true) });
  await s.strut('verify', 'test');
  expect(await refusal()).toEqual(['test-first']);
  s.repo.put({ 'tests/cart.test.js': TEST });
  expect(await refusal()).toEqual(['test-first']);
  await s.strut('verify', 'test');
  s.repo.put({ 'tests/b.test.js': nodeTest('b', true) });
  expect(await refusal()).toEqual([]);
});
