import { chmodSync, existsSync, readFileSync, readlinkSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { must, started } from '../support/running-workflow.ts';
import { type Scene, scene } from '../support/scene.ts';

const BINARY = Buffer.from([0, 255, 13, 10, 128]);
const restore = async (s: Scene, ...paths: string[]) =>
  JSON.parse(await must(s.person('restore', '--json', ...paths)))[0];

test.each(['branch', 'step'])('puts back modes, links, folders and bytes as the %s began', async (start) => {
  const s = scene('main');
  const at = (path: string) => join(s.dir, path);
  s.repo.put({ 'box/run.sh': 'true\n', 'box/deep/[é] "a".txt': 'a\n', 'box/file': 'f\n' }).link('box/link', 'run.sh');
  writeFileSync(at('box/logo.png'), BINARY);
  chmodSync(at('box/run.sh'), 0o755);
  if (start === 'branch') s.repo.commit().branch('work');
  else await started(s, [{ id: 'a' }]);
  const before = s.repo.ask('status', '--porcelain', '-uall');

  chmodSync(at('box/run.sh'), 0o644);
  s.repo.put({ 'box/link': null, 'box/deep': null, 'box/file': null }).link('box/deep', '../src');
  s.repo.put({ 'box/link': 'text', 'box/logo.png': 'text', 'box/file/inner': 'i', 'box/new/a.js': 'new\n' });
  const { copy } = await restore(s, 'box/');

  expect(s.repo.ask('status', '--porcelain', '-uall')).toBe(before);
  expect(statSync(at('box/run.sh')).mode & 0o100).toBe(0o100);
  expect(readlinkSync(at('box/link'))).toBe('run.sh');
  expect(readFileSync(at('box/logo.png'))).toEqual(BINARY);
  expect(existsSync(at('box/new'))).toBe(false);
  expect(readFileSync(join(copy, 'box/new/a.js'), 'utf8')).toBe('new\n');
  expect(readlinkSync(join(copy, 'box/deep'))).toBe('../src');
});

test('starting a step leaves git as it was', async () => {
  const s = scene('main-staged');
  const look = () => [readFileSync(join(s.dir, '.git/index')), s.repo.ask('for-each-ref'), s.repo.ask('count-objects')];
  const before = look();
  await started(s, [{ id: 'a' }]);
  expect(look()).toEqual(before);
});

test('a staged change is unstaged, saved and logged', async () => {
  const s = scene('main-staged');
  s.repo.put({ 'src/cart.js': 'later\n' });
  expect(await s.call('Bash', { command: 'strut restore src/cart.js' })).toMatchObject({ decision: 'pass' });
  const { copy } = await restore(s, 'src/cart.js');
  expect(s.repo.ask('status', '--porcelain')).toBe('');
  expect(readFileSync(join(copy, 'src/cart.js.staged'), 'utf8')).toContain('=> 1');
  expect(await must(s.strut('log'))).toContain('restored src/cart.js');
});

test.each([
  ['nowhere.js', 2, 'does not exist'],
  ['.env', 1, 'Git ignores .env'],
  ['', 2, 'empty path'],
])('with the path "%s", nothing is changed', async (path, code, cause) => {
  const s = scene('ready');
  expect(await s.strut('restore', 'src/util.js', path)).toMatchObject({ code, stderr: expect.stringContaining(cause) });
  expect(s.repo.ask('status', '--porcelain')).toBe('M src/util.js');
});
