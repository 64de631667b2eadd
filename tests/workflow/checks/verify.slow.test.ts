import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { walkFiles } from '../../../src/shared/files.ts';
import { put } from '../../support/scratch.ts';
import { secrets } from '../../support/secrets.ts';
import { checksOf, nodeTest, policy, shop } from './checking.ts';

const running = (checks: object) => shop(policy({ checks }));
const state = async (s, verb = 'test', commit?: string) => (await (await checksOf(s)).status(verb, commit)).state;
const verify = async (s, verbs = ['test'], options = {}) => (await checksOf(s)).verify(verbs, options);

test('a pass counts for its code wherever that is, until the code changes, and asking again runs it again', async () => {
  const s = shop();
  expect(await state(s)).toBe('never-run');
  s.repo.put({ 'src/new.js': '1' });
  expect(await s.strut('verify')).toMatchObject({ code: 0, stdout: expect.stringMatching(/loads.*test +passed/s) });
  s.repo.commit({ 'TODO.md': 'More' });
  expect([await state(s), await state(s, 'test', 'HEAD'), await state(s, 'lint')]).toEqual([
    'passed',
    'passed',
    'not-applicable',
  ]);
  expect((await s.strut('verify', 'test')).stdout).toContain('loads');
  s.repo.put({ 'src/new.js': '2' });
  expect([await state(s), await state(s, 'test', 'HEAD')]).toEqual(['stale', 'passed']);
  expect((await s.strut('log')).stdout.match(/test passed: npm run test/g)).toHaveLength(2);
});

test('a failure is run again, and the newest run counts', async () => {
  const s = running({ test: 'test -e dist/up' });
  expect((await s.strut('verify')).code).toBe(1);
  s.repo.put({ 'dist/up': '' });
  expect(await verify(s)).toMatchObject([{ state: 'passed' }]);
  s.repo.put({ dist: null });
  await verify(s);
  expect(await state(s)).toBe('failed');
});

test('evidence is lost on another repository, another command, or a broken store', async () => {
  const s = shop();
  const configure = (command) => put(s.home, { '.claude/strut/policy.yml': `checks: { test: '${command}' }` });
  configure('true');
  await verify(s);
  cpSync(s.dir, `${s.dir}-copy`, { recursive: true });
  expect(await (await checksOf(s, {}, `${s.dir}-copy`)).status('test')).toEqual({ state: 'never-run' });
  configure('false');
  expect(await state(s)).toBe('stale');

  const broken = running({ test: 'true' });
  put(broken.home, { '.claude/strut/strut.db': 'no database'.repeat(100) });
  expect(await broken.strut('verify')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Move the file aside'),
  });
  expect(await state(broken)).toBe('never-run');
});

test.each([
  ['no-such-tool', {}],
  ['no-such-tool | cat', {}],
  ['no-such-tool\ntrue', {}],
  ['npm test', { 'package.json': '{ "scripts": { "test": "no-such-tool" } }' }],
])('a missing tool in %j is not run', async (command, files) => {
  const s = shop({ ...policy({ checks: { test: command } }), ...files });
  expect(await s.strut('verify', 'test')).toMatchObject({ code: 1, stdout: expect.stringMatching(/test +not run/) });
  expect(await state(s)).toBe('cannot-run');
});

test('only test must have a command', async () => {
  const s = shop({ 'package.json': '{}' });
  expect(await (await checksOf(s)).problems(['lint', 'test'])).toMatchObject([
    { next: expect.stringMatching(/^write `package.json`/) },
  ]);
  const codes = await Promise.all(['lint', 'test', 'tset'].map(async (verb) => (await s.strut('verify', verb)).code));
  expect(codes).toEqual([0, 1, 2]);
});

test('a check that changes the code counts for nothing, names the files, and passes when run again', async () => {
  const s = running({ test: 'true', build: 'echo 1 > out.js' });
  const changed = { state: 'stale', problem: { problem: expect.stringContaining('out.js changed') } };
  expect(await verify(s, ['test', 'build'])).toMatchObject([changed, changed]);
  expect(await state(s, 'build', 'HEAD')).toBe('stale');
  expect((await s.strut('verify')).code).toBe(0);
});

test('checks run once more after one has regenerated a file, and never a third time', async () => {
  const settles = running({ test: 'grep -q made README.md', build: 'echo made > README.md' });
  expect(await verify(settles, ['test', 'build'])).toMatchObject([{ state: 'passed' }, { state: 'passed' }]);
  const grows = running({ build: 'echo again >> README.md' });
  expect(await verify(grows, ['build'])).toMatchObject([{ state: 'stale' }]);
  expect(grows.repo.ask('diff', '--numstat')).toBe('2\t0\tREADME.md');
});

test('for another branch with no test command, the advice is to switch to it and add one', async () => {
  const s = shop({ 'package.json': '{}' });
  s.repo.branch('work').commit({ 'src/new.js': '1' }).git('switch', '-q', 'main');
  const [{ next }] = await (await checksOf(s)).problems(['test'], 'work');
  expect(next).toMatch(/^run `git switch work`, then write `package.json`/);
});

test('only a masked tail is stored', async () => {
  const s = running({ test: 'seq 100000; cat .env; echo "$DB_PASSWORD"' });
  const [{ evidence }] = await (await checksOf(s, { DB_PASSWORD: 'plain words' })).verify(['test']);
  expect(evidence.runs[0].tail).toMatch(/^[\d\n]{3000,4000}GITHUB_TOKEN=\[masked]\n\[masked]$/);
  for (const path of walkFiles(join(s.home, '.claude')))
    expect(readFileSync(path, 'latin1')).not.toContain(secrets.github_token);
});

test('a script that swallows the exit code of failing tests does not pass', async () => {
  const s = running({ test: 'node --test || true' });
  s.repo.put({ 'tests/a.test.js': nodeTest('a', false) });
  expect(await verify(s)).toMatchObject([{ state: 'failed' }]);
});

test('with an unknown runner the exit code decides, and the result says so', async () => {
  expect((await running({ test: 'true' }).strut('verify', 'test')).stdout).toMatch(/test +passed \(by exit code/);
});

test('--list shows what would run and why, and runs nothing', async () => {
  const s = shop({ 'tsconfig.json': '{}', ...policy({ checks: { lint: 'touch ran', e2e: false } }) });
  const { stdout } = await s.strut('verify', '--list');
  expect(
    stdout
      .split('\n')
      .slice(0, 7)
      .map((line) => line.split(/ {2,}/)),
  ).toEqual([
    ['fmt', '-', 'the project has no script or tool for it'],
    ['lint', 'touch ran', '`checks.lint` in the policy'],
    ['typecheck', 'tsc --noEmit', 'a guess: found tsconfig.json'],
    ['test', 'npm run test', 'the "test" script in package.json'],
    ['build', '-', 'the project has no script or tool for it'],
    ['securityscan', '-', 'the project has no script or tool for it'],
    ['e2e', '-', 'the policy switches it off'],
  ]);
  expect(s.repo.ask('status', '--porcelain')).toBe('');
});
