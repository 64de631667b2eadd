import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Repo } from '../../support/repo.ts';
import { scene } from '../../support/scene.ts';
import { repo } from '../../support/worlds.ts';

describe('strut branch', () => {
  test('needs no remote, invents no upstream, and keeps uncommitted work', async () => {
    const here = scene((dir) => repo(dir).git('remote', 'set-url', 'origin', '/gone').put({ 'README.md': 'Draft\n' }));
    expect(await here.strut('branch', 'fix/é')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('git push -u origin'),
    });
    expect(here.repo.ask('status', '--short', '--branch')).toBe('## fix/é\n M README.md');
  });

  test('gives an empty repository a root commit, and leaves what is staged', async () => {
    const here = scene((dir) => new Repo(dir).init().put({ 'a.js': 'a\n' }).git('add', '.'));
    await here.strut('branch', '001-start');
    expect(here.repo.ask('ls-tree', 'main')).toBe('');
    expect(here.repo.ask('status', '--short', '--branch')).toBe('## 001-start\nA  a.js');
  });

  test('takes up a branch that only the remote has', async () => {
    const here = scene((dir) =>
      repo(dir).branch('x').commit({ 'x.md': 'x' }).push().git('switch', 'main').git('branch', '-D', 'x'),
    );
    await here.strut('branch', 'x');
    expect(here.repo.ask('rev-parse', 'HEAD')).toBe(here.repo.ask('rev-parse', 'origin/x'));
    expect(here.repo.ask('pull', '--ff-only')).toBe('Already up to date.');
  });

  test('--worktree leaves this checkout as it was', async () => {
    const here = scene((dir) => repo(dir, { '.gitignore': '' }));
    const { worktree } = JSON.parse((await here.strut('branch', 'fix/a', '--worktree', '--json')).stdout);
    expect(here.repo.ask('status', '--short', '--branch')).toBe('## main...origin/main');
    expect((await here.askWrite(join(worktree, 'src/a.js'))).gates).toEqual(['test-first']);
  });
});
