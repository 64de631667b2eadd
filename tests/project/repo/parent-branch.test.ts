import { join } from 'node:path';
import { expect, test } from 'vitest';
import { changedFiles } from '../../../src/project/repo/changed-files.ts';
import { othersText } from '../../../src/project/repo/others-work.ts';
import { checkoutOf } from '../../support/checkout.ts';
import { prepared } from '../../support/prepared.ts';
import { Repo } from '../../support/repo.ts';
import { scene, warmth } from '../../support/scene.ts';
import { scratchDir } from '../../support/scratch.ts';
import { repo, SPEC, TEST } from '../../support/worlds.ts';

const SPEC_FILE = 'specs/002-tax/spec.md';
const TEST_FILE = 'tests/tax.test.js';
const TAX = [SPEC_FILE, TEST_FILE];
const file = (name: string) => ({ [name]: `${name}\n` });

/** On 002-tax, which has a commit for its spec and one for its test, both pushed. */
const tax = () =>
  prepared('tax', join(scratchDir(), 'shop'), (dir) =>
    repo(dir)
      .branch('002-tax')
      .commit({ [SPEC_FILE]: SPEC })
      .commit({ [TEST_FILE]: TEST })
      .push(),
  );
const child = (r: Repo) => r.branch('search').commit(file('own'));
const on = (r: Repo, branch: string, work: (r: Repo) => Repo) =>
  work(r.git('switch', '-q', branch)).git('switch', '-q', '-');
const squash = (r: Repo) => on(r, 'main', () => r.git('merge', '--squash', '002-tax').commit().push());
const dropParent = (r: Repo) => r.git('branch', '-D', '002-tax').git('push', '-qd', 'origin', '002-tax');
const cloneAt = (r: Repo, branch: string) =>
  new Repo(scratchDir()).git('clone', '-q', `${r.dir}.git`, '.').init().git('switch', '-q', branch);
const changed = async (r: Repo) => (await changedFiles(await checkoutOf(r))).map(({ path }) => path).sort();

test.each<[string, (r: Repo) => Repo]>([
  ['is as it was', child],
  ['moved on', (r) => on(child(r), '002-tax', () => r.commit(file('later')))],
  ['moved on and was merged in', (r) => on(child(r), '002-tax', () => r.commit(file('later'))).git('merge', '002-tax')],
  [
    'moved on and was rebased onto',
    (r) => on(child(r), '002-tax', () => r.commit(file('later'))).git('rebase', '002-tax'),
  ],
  ['was amended', (r) => on(child(r), '002-tax', () => r.git('commit', '--amend', '-m', 'New').git('push', '-f'))],
  ['was renamed', (r) => child(r).git('branch', '-m', '002-tax', 'levy')],
  ['was merged', (r) => dropParent(on(child(r), 'main', () => r.git('merge', '--no-ff', '002-tax')))],
  ['was squashed and deleted', (r) => dropParent(squash(child(r)))],
  [
    'was squashed, and main merged in',
    (r) => on(squash(child(r)), 'main', () => r.commit(file('new'))).git('merge', 'main'),
  ],
  [
    'is behind main, which was merged in',
    (r) => on(child(r), 'main', () => r.commit(file('new'))).git('merge', 'main'),
  ],
  ['is only on the remote', (r) => child(r).git('branch', '-D', '002-tax')],
  [
    'was never checked out',
    (r) => cloneAt(r, 'main').git('switch', '-c', 'search', 'origin/002-tax').commit(file('own')),
  ],
  ['was checked out from the remote', (r) => child(cloneAt(r, '002-tax'))],
  ['became one by a rebase', (r) => child(r.git('switch', 'main')).git('rebase', '002-tax')],
  ['is itself stacked', (r) => child(r.branch('middle').commit(file('middle')))],
  ['has a child and a backup below it', (r) => child(r).git('branch', 'backup').git('branch', 'grandchild').push()],
  ['is known only from a fresh clone', (r) => cloneAt(child(r).push(), 'search')],
  [
    'moved on before a fresh clone',
    (r) =>
      cloneAt(
        on(child(r).push(), '002-tax', () => r.commit(file('later')).push()),
        'search',
      ),
  ],
])('a stacked branch has only its own work when its parent %s', async (_, build) => {
  expect(await changed(build(tax()))).toEqual(['own']);
});

test.each<[string, (r: Repo) => Repo]>([
  ['a child at the same commit', (r) => r.branch('search').push().git('switch', '-')],
  ['a child that went on', (r) => child(r).push().git('switch', '-')],
  ['a copy of an earlier commit', (r) => r.git('branch', 'before', 'HEAD~1').git('push', 'origin', 'before')],
  ['a copy that is only on the remote', (r) => r.git('push', 'origin', 'HEAD~1:refs/heads/before')],
  [
    'a reset to its backup',
    (r) => r.git('branch', 'keep').git('reset', '--hard', 'HEAD~1').git('reset', '--hard', 'keep'),
  ],
  ['a rename', (r) => r.git('branch', '-m', 'levy')],
  ['a rename by hand', (r) => dropParent(r.branch('levy')).git('branch', 'keep')],
  ['a new start under its old name', (r) => r.git('branch', '-m', 'first-try').branch('002-tax')],
  ['a second remote', (r) => r.git('remote', 'add', 'fork', `${r.dir}.git`).git('fetch', 'fork')],
  ['a checkout from the remote', (r) => cloneAt(r, '002-tax')],
  ['a checkout from the remote, and a rename', (r) => cloneAt(r, '002-tax').git('branch', '-m', 'levy')],
  ['a checkout from the remote, and a copy', (r) => cloneAt(r, '002-tax').git('branch', 'before', 'HEAD~1')],
  ['a fresh clone that has its child', (r) => cloneAt(child(r).push(), '002-tax')],
  [
    'a fresh clone that has an earlier copy',
    (r) => cloneAt(r.git('push', 'origin', 'HEAD~1:refs/heads/before'), '002-tax'),
  ],
  ['a rebase onto main', (r) => on(r.git('branch', 'keep'), 'main', () => r.commit(file('new'))).git('rebase', 'main')],
  ['expired reflogs', (r) => r.git('branch', 'search').git('reflog', 'expire', '--expire=all', '--all')],
])('a branch keeps its spec and test after %s', async (_, build) => {
  expect(await changed(build(tax()))).toEqual(TAX);
});

test('a branch keeps its work when its child is merged back', async () => {
  expect(await changed(child(tax()).git('switch', '-').git('merge', 'search'))).toEqual(['own', ...TAX]);
});

test('a warm process notices that the parent is gone', async () => {
  const shop = scene('stacked');
  const warm = warmth(shop);
  const write = { tool_name: 'Write', tool_input: { file_path: join(shop.dir, 'src/a.js'), content: 'run();\n' } };
  expect((await shop.fire('PreToolUse', write, warm)).gates).toEqual(['spec-gate', 'test-first']);
  shop.repo.git('branch', '-D', '001-cart').git('push', '-qd', 'origin', '001-cart');
  expect((await shop.fire('PreToolUse', write, warm)).gates).not.toContain('test-first');
  warm.store.close();
});

test('`strut ci` judges a stacked branch against the base that it is given', async () => {
  const shop = scene('stacked');
  shop.repo.commit({ 'src/search.js': 'export const search = () => [];\n' });
  const ci = (base: string) => shop.person('ci', '--base', base);
  expect(await ci('001-cart')).toMatchObject({ code: 1, stdout: expect.stringContaining('test-first') });
  expect((await ci('main')).stdout).not.toContain('No test has been added');
});

test("only pushed commits by someone else are other people's work", async () => {
  const r = tax();
  const text = async () => othersText(await checkoutOf(r), 'theirs');
  r.put(file('theirs')).git('add', '-A').git('commit', '-m', 'Work', '--author', 'Ann <ann@example.com>');
  expect(await text()).toBeUndefined();
  r.commit({ theirs: 'fixed\n' }).push();
  expect(await text()).toEqual({ text: 'theirs\n' });
});
