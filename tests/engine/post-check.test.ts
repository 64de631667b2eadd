import { join } from 'node:path';
import { expect, test } from 'vitest';
import { walkFiles } from '../../src/shared/files.ts';
import type { Repo } from '../support/repo.ts';
import { during, started } from '../support/running-workflow.ts';
import { type Scene, scene } from '../support/scene.ts';

const SCRIPT = 'node gen.js';
const EDIT = { 'src/cart.js': 'export const total = () => 7;\n' };
const notes = (s: Scene) => [...walkFiles(join(s.home, '.claude/strut/watching', s.session))];

test.each<[string, (repo: Repo) => unknown, string]>([
  ['an edit', (repo) => repo.put({ ...EDIT, 'README.md': 'Fine\n' }), 'src/cart.js'],
  [
    'a new file and a deletion',
    (repo) => repo.put({ 'src/a b.js': 'x\n', 'src/util.js': null }),
    'src/a b.js, src/util.js',
  ],
  [
    'a folder of new files',
    (repo) =>
      repo
        .put(Object.fromEntries([...Array(50).keys()].map((n) => [`src/gen/${n}.js`, 'x'])))
        .put({ 'src/notes.md': 'Fine\n' }),
    'src/gen/0.js, src/gen/1.js, src/gen/10.js and 47 more',
  ],
  ['an edit that it committed', (repo) => repo.commit(EDIT), 'src/cart.js'],
])('reports %s by a script on main', async (_, work, paths) => {
  const s = scene('main');
  const { text } = await during(s, SCRIPT, () => work(s.repo), 'PostToolUseFailure');
  expect(text).toContain(`] ${paths} changed while the command ran`);
  // The person may have saved the file, or made the commit, in that time.
  expect(text).not.toMatch(/restore|reset/);
  expect(text).toContain('run `strut branch');
  expect(notes(s)).toEqual([]);
});

test.each<[string, (repo: Repo) => unknown, (repo: Repo) => unknown]>([
  ['docs and ignored files', () => {}, (repo) => repo.put({ 'README.md': 'x', 'dist/a.js': 'x' })],
  ['a file that was dirty before', (repo) => repo.put(EDIT), (repo) => repo.put(EDIT)],
  ['an edit that was taken back', (repo) => repo.put(EDIT), (repo) => repo.git('restore', '.')],
  ['a checkout', () => {}, (repo) => repo.git('switch', '-q', '--detach', '001-cart')],
  ['a merge', () => {}, (repo) => repo.git('merge', '-q', '--no-ff', '001-cart')],
  ['an unfinished merge', () => {}, (repo) => repo.git('merge', '-q', '--no-ff', '--no-commit', '001-cart')],
  ['a stash', (repo) => repo.put({ ...EDIT, 'src/n.js': 'x' }), (repo) => repo.git('stash', '-u')],
  ['a stash pop', (repo) => repo.put(EDIT).git('stash'), (repo) => repo.git('stash', 'pop')],
])('is silent about %s', async (_, prepare, work) => {
  const s = scene('main-merge');
  prepare(s.repo);
  const answer = await during(s, SCRIPT, () => {
    expect(notes(s)).toHaveLength(1);
    work(s.repo);
  });
  expect(answer).toMatchObject({ decision: 'pass', text: '', notice: undefined });
});

test.each([
  ['ready', SCRIPT],
  ['no-git', SCRIPT],
  ['main', 'ls src'],
  ['main', `${SCRIPT} > src/cart.js`],
] as const)('leaves no note in %s for %s', async (world, command) => {
  const s = scene(world);
  await s.call('Bash', { command });
  expect(notes(s)).toEqual([]);
});

test("reports a frozen test, and not the step's own files", async () => {
  const s = await started(scene('ready'), [{ id: 'code', allow: { write: ['source'] } }]);
  const { text } = await during(s, SCRIPT, () => s.repo.put({ ...EDIT, 'tests/util.test.js': 'x\n' }));
  expect(text).toMatch(/^\[workflow-gate\] tests\/util\.test\.js changed while the command ran,/m);
  expect(text).not.toContain('src/cart.js');
});

test('a note whose call never ended goes with the session', async () => {
  const s = scene('main');
  await s.call('Bash', { command: SCRIPT });
  expect(notes(s)).toHaveLength(1);
  await s.fire('SessionEnd');
  expect(notes(s)).toEqual([]);
});
