import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { walkFiles } from '../../../src/shared/files.ts';
import { Repo } from '../../support/repo.ts';
import { scene } from '../../support/scene.ts';
import { checksOf, shop } from './checking.ts';

const hash = async (s, commit?: string) => (await checksOf(s)).codeHash(commit);
/** The hashes of the disk and of HEAD, in that order. */
async function bothHashes(s) {
  const checks = await checksOf(s);
  return [await checks.codeHash(), await checks.codeHash('HEAD')];
}
const inner = (r: Repo) => new Repo(join(r.dir, 'lib')).init().commit({ 'a.js': '1' });

test.each<[string, (r: Repo) => unknown]>([
  ['an edit of the same size', (r) => r.put({ 'src/cart.js': 'export const total = () => 1;\n' })],
  ['a staged file, edited again', (r) => r.put({ 'a.js': '1' }).git('add', '-A').put({ 'a.js': '2' })],
  ['an intent to add', (r) => r.put({ 'a.js': '1' }).git('add', '-N', 'a.js')],
  ['a deletion', (r) => r.put({ 'src/cart.js': null })],
  ['a file that became a folder', (r) => r.put({ 'src/cart.js': null, 'src/cart.js/a.js': '1' })],
  ['a folder that became a link', (r) => r.put({ src: null }).link('src', 'tests')],
  ['a mode', (r) => chmodSync(join(r.dir, 'src/cart.js'), 0o755)],
  ['a dangling link', (r) => r.link('gone', 'nowhere')],
  ['odd names', (r) => r.put({ 'a\nb.js': '1', '"é".js': '2', '-x': '3', '? a\\b': '4' })],
  ['a name that is not UTF-8', (r) => writeFileSync(Buffer.from(`${r.dir}/\xe9.js`, 'latin1'), '1')],
  ['CRLF under autocrlf', (r) => r.git('config', 'core.autocrlf', 'true').put({ 'a.js': '1\r\n2\r\n' })],
  ['an edit under a split index', (r) => r.git('config', 'core.splitIndex', 'true').git('add', '-A').put({ a: '1' })],
  ['an inner repository', inner],
  [
    'a conflict',
    (r) => {
      r.put({ 'src/cart.js': '1' }).git('stash').commit({ 'src/cart.js': '2' });
      expect(() => r.git('stash', 'pop')).toThrow();
    },
  ],
])('%s changes the hash to that of its commit, and nothing in .git', async (_, change) => {
  const s = shop();
  change(s.repo);
  const stored = () => [...walkFiles(join(s.dir, '.git'))].map((path) => [path, readFileSync(path, 'latin1')]);
  const before = stored();
  const [changed, committed] = await bothHashes(s);
  expect(stored()).toEqual(before);
  expect(changed).not.toBe(committed);
  s.repo.commit();
  expect(await bothHashes(s)).toEqual([changed, changed]);
});

test("the branch's spec prose, task lists, strut's notes, ignored files and the folder asked from do not count", async () => {
  const s = shop();
  s.repo.branch('001-cart').put({ 'TODO.md': 'x', 'specs/001-cart/spec.md': 'x', 'specs/001-cart/notes/plan.md': 'x' });
  s.repo.put({ 'WORKING_STATE.md': 'x', 'dist/a.js': 'x', '.pipeline/a': 'x' });
  const changed = await (await checksOf(s, {}, join(s.dir, 'src'))).codeHash();
  expect(changed).toBe(await hash(s, 'HEAD'));
  s.repo.commit().git('switch', '-q', 'main');
  expect(await hash(s, '001-cart')).toBe(changed);
});

test.each([
  'src/prompts/system.md',
  'docs/src/nav.js',
  'docs/guide.md',
  'README.md',
  'specs/openapi.yaml',
  'specs/001-cart/contracts/api.json',
  'specs/000-other/spec.md',
])('%s counts, since a test may read it', async (path) => {
  const s = shop({ [path]: 'One' });
  s.repo.branch('001-cart').put({ [path]: 'Two' });
  const [onDisk, committed] = await bothHashes(s);
  expect(onDisk).not.toBe(committed);
});

test.each(['--assume-unchanged', '--skip-worktree'])('%s hides no edit', async (flag) => {
  const s = shop();
  s.repo.git('update-index', flag, 'src/cart.js');
  expect(await hash(s)).toBe(await hash(s, 'HEAD'));
  s.repo.put({ 'src/cart.js': 'changed' });
  expect(await hash(s)).not.toBe(await hash(s, 'HEAD'));
});

test('a sparse checkout has the hash of its commit', async () => {
  const s = shop();
  s.repo.git('sparse-checkout', 'set', 'src').put({ 'TODO.md': 'x' });
  expect(await hash(s)).toBe(await hash(s, 'HEAD'));
});

test('each edit inside a submodule counts, and one that is not checked out stands for its commit', async () => {
  const s = shop();
  const lib = inner(s.repo);
  s.repo.commit();
  const hashes = [await hash(s, 'HEAD')];
  for (const text of ['2', '3']) {
    lib.put({ 'a.js': text });
    hashes.push(await hash(s));
  }
  expect(new Set(hashes).size).toBe(3);
  lib.put({ '.git': null, 'a.js': null });
  expect(await hash(s)).toBe(hashes[0]);
});

test('a plain folder, an empty repository and a commit agree', async () => {
  const s = scene((dir) => new Repo(dir).put({ 'a.js': '1', '.gitignore': 'out/\n', 'out/a': '1' }));
  const plain = await hash(s);
  s.repo.init();
  expect(await hash(s)).toBe(plain);
  s.repo.commit();
  expect(await hash(s, 'HEAD')).toBe(plain);
  await expect(hash(s, 'nowhere')).rejects.toThrow('nowhere is no commit');
});

test('the tests hash follows test files and inline tests, and no other code', async () => {
  const rust = (code, check) => ({ 'src/lib.rs': `fn ${code}() {}\n#[cfg(test)]\nmod tests { fn ${check}() {} }\n` });
  const s = shop(rust('a', 't'));
  const after = async (files) => {
    s.repo.put(files);
    return (await checksOf(s)).testsHash();
  };
  const first = await after({});
  expect(await after({ ...rust('b', 't'), 'src/cart.js': 'x' })).toBe(first);
  expect(new Set([first, await after(rust('b', 'u')), await after({ 'tests/a.test.js': 'x' })]).size).toBe(3);
});
