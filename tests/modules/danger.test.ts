import { truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { adviceIn } from '../support/advice.ts';
import { scene } from '../support/scene.ts';
import { exec } from '../support/scratch.ts';
import { worlds } from '../support/worlds.ts';

test.each(['git reset --hard', 'git checkout -- src', 'git restore .', 'git checkout -f'])(
  'what it offers in place of %s passes, cleans up, and loses nothing',
  async (command) => {
    const here = scene((dir) => worlds.ready(dir).commit());
    await here.fire('SessionStart', { source: 'startup' });
    here.repo.put({ 'src/util.js': 'export const round = Math.ceil;\n' });
    const [{ run }] = adviceIn((await here.call('Bash', { command })).text);
    expect((await here.call('Bash', { command: run })).decision).toBe('pass');
    await exec('sh', ['-c', run], { home: here.home, cwd: here.dir });
    expect(here.repo.ask('status', '--short')).toBe('');
    expect(here.repo.ask('stash', 'show', '--name-only')).toBe('src/util.js');
  },
);

test.each([
  ['a remote has', (made) => made.git('push', 'origin', '001-cart')],
  ['another branch has', (made) => made.git('branch', 'copy', '001-cart')],
])('a branch whose commits %s may be deleted', async (_, prepare) => {
  const here = scene((dir) => prepare(worlds['main-merge'](dir)));
  expect((await here.call('Bash', { command: 'git branch -D 001-cart' })).decision).toBe('pass');
});

test("an alias from the repository's configuration is followed", async () => {
  const here = scene((dir) => worlds.ready(dir).git('config', 'alias.nuke', 'reset --hard'));
  expect((await here.call('Bash', { command: 'git nuke HEAD~1' })).gates).toEqual(['danger']);
});

test("another repository's files are outside this one", async () => {
  const here = scene('ready');
  here.repo.git('init', '-q', `${here.home}/other`);
  expect((await here.call('Bash', { command: 'rm -rf ~/other/docs' })).gates).toEqual(['danger']);
});

test('judging the removal of huge files reads only their start', async () => {
  const here = scene('main');
  here.repo.put({ 'data/model': '', 'data/run': '#!/bin/sh\n' });
  for (const name of ['model', 'run']) truncateSync(`${here.dir}/data/${name}`, 3 * 2 ** 30);
  expect((await here.call('Bash', { command: 'rm data/model' })).gates).toEqual(['danger']);
  expect((await here.call('Bash', { command: 'rm -r data' })).gates).toContain('branch');
});
