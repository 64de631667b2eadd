import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Repo } from '../../support/repo.ts';
import { scene } from '../../support/scene.ts';
import { repo, SPEC } from '../../support/worlds.ts';

describe('strut branch', () => {
  test('sets the upstream with the remote out of reach, and keeps uncommitted work', async () => {
    const here = scene((dir) => repo(dir).git('remote', 'set-url', 'origin', '/gone').put({ 'README.md': 'Draft\n' }));
    expect(await here.strut('branch', 'fix/é')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('tracks origin/fix/é'),
    });
    expect(here.repo.ask('config', 'branch.fix/é.merge')).toBe('refs/heads/fix/é');
    expect(here.repo.ask('status', '--short')).toBe('M README.md');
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
  });

  test('--worktree leaves this checkout as it was', async () => {
    const here = scene((dir) => repo(dir, { '.gitignore': '' }));
    const { worktree } = JSON.parse((await here.strut('branch', 'fix/a', '--worktree', '--json')).stdout);
    expect(here.repo.ask('status', '--short', '--branch')).toBe('## main...origin/main');
    expect((await here.askWrite(join(worktree, 'src/a.js'))).gates).toEqual(['test-first']);
  });
});

describe('strut spec', () => {
  test('new writes a template that counts once it is filled in, and overwrites nothing', async () => {
    const here = scene('no-spec');
    expect((await here.strut('spec', 'new')).stdout).toContain('Created specs/002-search/spec.md');
    expect((await here.askWrite('src/a.js')).text).toContain('only headings and template');
    here.repo.put({ 'specs/002-search/spec.md': SPEC });
    await here.strut('spec', 'new');
    expect(readFileSync(join(here.dir, 'specs/002-search/spec.md'), 'utf8')).toBe(SPEC);
    expect((await here.askWrite('src/a.js')).decision).toBe('pass');
  });

  test('new NAME takes the next number', async () => {
    expect((await scene('main').strut('spec', 'new', 'Gift cards')).stdout).toContain('specs/002-gift-cards/spec.md');
  });

  test.each(['cart', '001', 'specs/001-cart/', 'specs/001-cart/spec.md'])(
    'use %s binds the branch, and is logged',
    async (name) => {
      const here = scene('no-spec');
      expect((await here.strut('spec', 'use', name)).code).toBe(0);
      expect((await here.askWrite('src/a.js')).decision).toBe('pass');
      expect((await here.strut('log')).stdout).toContain('002-search uses specs/001-cart');
    },
  );
});

describe('strut status', () => {
  test('says what is refused now and why, and logs nothing', async () => {
    const here = scene('main');
    const { code, stdout } = await here.strut('status');
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /main \(protected\).*source files: refused.*\[branch\].*\[test-first\].*docs files: allowed/s,
    );
    expect((await here.strut('log')).stdout).not.toContain('Write');
  });

  test('gives the spec and the task', async () => {
    const status = JSON.parse(
      (await scene((dir) => repo(dir).branch('001-cart-t002')).strut('status', '--json')).stdout,
    );
    expect(status).toMatchObject({ spec: 'specs/001-cart/spec.md', task: 'T002', workflow: null });
  });
});

test.each([
  ['main', ['frobnicate'], 2, /unknown command/],
  ['main', ['branch'], 2, /missing required argument/],
  ['main', ['branch', 'two words'], 2, /not a valid branch name/],
  ['main', ['branch', 'develop'], 1, /protected/],
  ['no-git', ['branch', 'x'], 1, /git init/],
  ['no-spec', ['spec', 'use', 'README.md'], 2, /No spec is called/],
  ['empty-spec', ['spec', 'use', 'cart'], 1, /nothing beyond headings/],
])('in %s, strut %j exits %i without a stack', async (world, args, code, message) => {
  const exit = await scene(world).strut(...args);
  expect(exit).toMatchObject({ code, stderr: expect.stringMatching(message) });
  expect(exit.stderr).not.toMatch(/^\s+at /m);
});
