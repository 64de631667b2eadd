import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LoopJournal } from '../../../src/commands/loop/journal.ts';
import { createLoopJournal, resolveLoopFolders } from '../../../src/commands/loop/prepare.ts';
import { isSymlink } from '../../../src/shared/files.ts';
import { ROOT } from '../../support/environment.ts';
import { bashStep, runClient, writeStep } from '../../support/real-client.ts';
import { Repo } from '../../support/repo.ts';
import { scene } from '../../support/scene.ts';
import { bundle, exec, put } from '../../support/scratch.ts';
import { contentsOf } from '../../workflow/checks/copying.ts';
import { CAREFUL } from './agents.ts';
import { PlayedLoop } from './played-loop.ts';
import { DOCUMENTS, type Setting } from './shop.ts';

const GATED: Setting['loop'] = { require_human_gates: ['spec'] };

test("the worktree loads its own workspace packages, and its checks cannot change the person's dependencies", async () => {
  const check = `node -e "require('lib')" && echo changed > node_modules/dep/index.js && node --test`;
  const loop = new PlayedLoop({ checks: { test: check }, files: { 'packages/lib/index.js': '' } });
  loop.repo.put({ 'node_modules/dep/index.js': 'installed', 'packages/lib/index.js': 'throw "half edited"' });
  loop.repo.link('node_modules/lib', '../packages/lib');
  loop.quirks.code = () => ({ 'src/cancel.js': CAREFUL });
  const { state, why, worktree } = await loop.start();
  expect(state, why).toBe('finished');
  expect([loop.read('node_modules/dep/index.js'), loop.read(`${worktree}/node_modules/dep/index.js`)]).toEqual([
    'installed',
    'changed\n',
  ]);
  expect(loop.repo.ask('diff', '--name-only', 'main', 'loop/cancel')).not.toMatch(/node_modules|\.env|\.pipeline/);
});

test('resuming keeps what was installed in the worktree', async () => {
  const loop = new PlayedLoop({ loop: GATED });
  loop.repo.put({ 'node_modules/dep/index.js': 'installed' });
  const { worktree } = await loop.start();
  put(worktree, { 'node_modules/added/index.js': 'added' });
  await loop.resume();
  expect(loop.read(`${worktree}/node_modules/added/index.js`)).toBe('added');
});

test('a loop whose worktree is inside the project, with links, resumes with dependencies of its own', async () => {
  const loop = new PlayedLoop({ loop: GATED });
  const project = await loop.project();
  const { metadata } = await createLoopJournal(project, resolveLoopFolders(project, DOCUMENTS), []);
  const worktree = join(loop.repo.dir, '.claude/worktrees/loop-cancel');
  await new LoopJournal(loop.repo.dir, { ...metadata, worktree }).save();
  const waiting = await loop.resume();
  loop.repo.put({ 'node_modules/dep/index.js': 'installed', '.git/info/exclude': '/.pipeline/\n/node_modules\n' });
  symlinkSync(join(loop.repo.dir, 'node_modules'), join(worktree, 'node_modules'));
  const before = contentsOf(join(loop.repo.dir, 'node_modules'));

  expect(await loop.follow(waiting)).toMatchObject({ state: 'finished', worktree });
  expect(isSymlink(join(worktree, 'node_modules'))).toBe(false);
  for (const root of [worktree, loop.repo.dir]) expect(contentsOf(join(root, 'node_modules'))).toEqual(before);
});

test('a path dependency is copied to where the worktree looks for it', async () => {
  const files = { 'package.json': '{ "type": "module", "dependencies": { "lib": "file:../lib" } }' };
  const loop = new PlayedLoop({ loop: GATED, files, checks: { test: 'echo changed >> ../lib/a' } });
  put(join(loop.repo.dir, '../lib'), { a: 'mine ' });
  const { worktree } = await loop.start();
  expect([loop.read('../lib/a'), loop.read(`${worktree}/../lib/a`)]).toEqual(['mine ', 'mine changed\n']);
});

test("the project's tools see neither a loop's worktree, nor a branch's, nor .pipeline/", async (context) => {
  const loop = new PlayedLoop({ loop: GATED, files: { 'a.test.js': '', 'biome.json': '{}\n' } });
  const { worktree } = await loop.start();
  await scene(() => loop.repo, loop.home).strut('branch', 'fix/a', '--worktree');
  const run = async (cwd: string, line: string) => {
    const env = { PATH: `${join(ROOT, 'node_modules/.bin')}:${process.env.PATH}` };
    const { stdout, stderr } = await exec('sh', ['-c', line], { home: loop.home, cwd, env });
    return stdout + stderr;
  };
  expect(await run(loop.repo.dir, 'vitest list --filesOnly | sort')).toBe('a.test.js\ntests/util.test.js\n');
  const hasPrettier = (await run(loop.home, 'command -v prettier')) !== '';
  for (const root of [loop.repo.dir, worktree]) {
    put(root, { '.pipeline/scan.json': '{"a":1,\n"b":2}', '.pipeline/runs/1/report.md': '*  a' });
    for (const line of ['biome check --max-diagnostics=none .', ...(hasPrettier ? ['prettier --check .'] : [])]) {
      const output = await run(root, line);
      expect(output).toMatch(/Checked \d+ files|Checking formatting/);
      expect(output).not.toMatch(/\.pipeline|worktrees\/(loop-cancel|fix-a)\/(src|a\.)/);
    }
  }
  context.skip(!hasPrettier && !process.env.REQUIRED_TOOLCHAINS?.includes('prettier'), 'Prettier is not installed');
  expect(hasPrettier).toBe(true);
});

test('the worktree of a repository that lies in another is in neither', async () => {
  const s = scene((dir) => new Repo(join(new Repo(dir).init().dir, 'inner')).init().commit({ a: '' }));
  const { worktree } = JSON.parse((await s.strut('branch', 'fix/a', '--worktree', '--json')).stdout);
  expect(worktree.replace(s.home, '~')).toMatch(/^~\/\.local\/share\/strut\/worktrees\/inner-\w+\/fix-a$/);
});

test('a session with nobody to ask can enter the worktree that it makes, and write there', async () => {
  const s = scene('main');
  const path = join(s.dir, '.claude/worktrees/fix-a');
  const script = [
    bashStep(`node ${bundle('strut')} branch fix/a --worktree`),
    { tool: 'EnterWorktree', input: { path } },
    writeStep(join(path, 'a.txt'), 'a'),
  ];
  const { results } = await runClient({ home: s.home, cwd: s.dir, script });
  expect(results[0]?.text).toContain(`call EnterWorktree with the path ${path}`);
  expect(results.filter(({ isError }) => isError)).toEqual([]);
});
