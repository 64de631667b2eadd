import { existsSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { walkFiles } from '../../src/shared/files.ts';
import { scene } from '../support/scene.ts';
import { exec } from '../support/scratch.ts';
import { secrets } from '../support/secrets.ts';

async function started(world = 'ready') {
  const here = scene(world);
  await here.fire('SessionStart', { source: 'startup' });
  return Object.assign(here, {
    read: (path) => readFileSync(join(here.dir, path), 'utf8'),
    moments: async () => JSON.parse((await here.strut('undo', '--json')).stdout),
    /** Runs it unless it is refused, as if the person allowed what they are asked. */
    async run(command) {
      const { decision } = await here.call('Bash', { command });
      if (decision !== 'deny') await exec('sh', ['-c', command], { home: here.home, cwd: here.dir });
      return decision;
    },
  });
}

test('a deleted folder comes back whole, with the files that git holds', async () => {
  const here = await started();
  here.repo.put({ 'docs/plan.md': 'Mine.\n' });
  expect(await here.run('rm -rf docs')).toBe('pass');
  expect((await here.strut('undo')).stdout).toMatch(/^\w{6} .* ago +Bash rm -rf docs +docs\/plan\.md$/m);
  expect((await here.strut('undo', 'last')).stdout).toBe('Brought back docs/plan.md, docs/guide.md\n');
  expect([here.read('docs/plan.md'), here.read('docs/guide.md')]).toEqual(['Mine.\n', '# Guide\nTotals.\n']);
  expect(await here.moments()).toEqual([]);
});

test.each([
  ['uncommitted', (repo) => repo.put({ 'README.md': 'Newer.\n' })],
  ['committed', (repo) => repo.commit({ 'README.md': 'Newer.\n' })],
])('newer work that is %s stays, and --force saves it first', async (_, work) => {
  const here = await started();
  here.repo.put({ 'README.md': 'Draft.\n' });
  expect(await here.run('git checkout README.md')).toBe('pass');
  work(here.repo);
  expect(await here.strut('undo', 'last')).toMatchObject({ code: 1, stdout: expect.stringContaining('--force') });
  expect(here.read('README.md')).toBe('Newer.\n');
  const { redo } = JSON.parse((await here.strut('undo', 'last', '--force', '--json')).stdout);
  expect(here.read('README.md')).toBe('Draft.\n');
  await here.strut('undo', redo, '--force');
  expect(here.read('README.md')).toBe('Newer.\n');
});

test.each([
  'git checkout README.md',
  'git restore -s HEAD~1 README.md',
  'echo short > README.md',
  'cp TODO.md README.md',
])('what `%s` left is no newer work', async (command) => {
  const here = await started();
  here.repo.put({ 'README.md': 'Draft.\n' });
  expect(await here.run(command)).toBe('pass');
  expect(await here.strut('undo', 'last')).toMatchObject({ code: 0 });
  expect(here.read('README.md')).toBe('Draft.\n');
});

test('a Write is saved only if it replaces what git does not hold', async () => {
  const here = await started();
  await here.write('README.md', 'One.\n');
  expect(await here.moments()).toEqual([]);
  await here.write('README.md', 'Two.\n');
  await here.strut('undo', 'last');
  expect(here.read('README.md')).toBe('One.\n');
});

test('build output and key files are not copied, and the list holds no secret', async () => {
  const here = await started();
  here.repo.put({ 'dist/a.js': 'x', 'node_modules/b/b.js': 'x', 'notes.md': 'x' });
  expect(await here.run('rm -rf dist node_modules notes.md .env # --password hunter2x')).toBe('ask');
  const store = [...walkFiles(join(here.dir, '.git/strut-restored'))];
  expect(store.map((path) => path.replace(/.*[./]/, '')).sort()).toEqual(['json', 'md']);
  expect(store.map((path) => readFileSync(path, 'utf8')).join()).not.toMatch(
    new RegExp(`${secrets.github_token}|hunter2x`),
  );
});

test('a call that did not run leaves nothing to bring back', async () => {
  const here = await started();
  expect((await here.call('Bash', { command: 'git reset --hard' })).decision).toBe('ask');
  expect((await here.strut('undo')).stdout).toBe('There is nothing to bring back here.\n');
  expect(await here.strut('undo', 'last')).toMatchObject({ code: 2 });
});

test('only the named files come back', async () => {
  const here = await started();
  here.repo.put({ 'notes/a.md': 'a', 'notes/b.md': 'b' });
  await here.run('rm -r notes');
  await here.strut('undo', 'last', 'notes/b.md');
  expect(['a', 'b'].map((name) => existsSync(join(here.dir, `notes/${name}.md`)))).toEqual([false, true]);
});

test('it works in a folder without git, and takes back `strut restore`', async () => {
  const plain = await started('no-git');
  plain.repo.put({ 'notes.md': 'Mine.\n' });
  await plain.run('rm notes.md');
  await plain.strut('undo', 'last');
  expect(plain.read('notes.md')).toBe('Mine.\n');

  const here = await started();
  await here.person('restore', 'src/util.js');
  await here.person('undo', 'last');
  expect(here.read('src/util.js')).toContain('Math.floor');
});

test('what is too large to save is put to the person', async () => {
  const here = await started();
  here.repo.put({ 'data/model': '' });
  truncateSync(join(here.dir, 'data/model'), 3 * 2 ** 30);
  expect(await here.call('Bash', { command: 'rm data/model' })).toMatchObject({
    decision: 'ask',
    text: expect.stringContaining('256 MiB'),
  });
});

test.each([
  ['rm -rf notes', 'pass'],
  ['git clean -f notes/a.md', 'pass'],
  ['git checkout -- src/cart.js', 'pass'],
  ['git rm -f src/cart.js', 'pass'],
  ['git clean -fd', 'deny'],
  ['git checkout -- "src/c*"', 'deny'],
  ['git checkout .', 'ask'],
])("after the session's own edits, `%s` gets %s", async (command, decision) => {
  const here = await started();
  here.repo.put({ 'notes/a.md': 'a', 'src/cart.js': 'export const total = 3;\n' });
  expect((await here.call('Bash', { command })).decision).toBe(decision);
});

test('a repository that the session cloned is its own, dirty or not', async () => {
  const here = await started();
  here.repo.git('clone', '-q', '.', 'copy').put({ 'copy/notes.md': 'x' });
  expect(await here.run('rm -rf copy')).toBe('pass');
});

test.each([
  ['ExitWorktree', { action: 'remove', discard_changes: true }, 'ask'],
  ['ExitWorktree', { action: 'keep' }, 'pass'],
  ['Bash', { command: 'git worktree remove -f cart' }, 'ask'],
  ['Bash', { command: 'rm -rf .claude/worktrees' }, 'ask'],
])('for a worktree with changes, %s %j gets %s', async (tool, input, decision) => {
  const here = await started('worktree');
  const cwd = join(here.dir, '.claude/worktrees/cart');
  here.repo.put({ '.claude/worktrees/cart/notes.md': 'x' });
  const fields = tool === 'Bash' ? {} : { cwd };
  expect((await here.call(tool, input, fields)).decision).toBe(decision);
});
