import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readText, walkFiles } from '../../../src/shared/files.ts';
import { acceptPolicy } from '../../support/accept.ts';
import { bundle, exec, put } from '../../support/scratch.ts';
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

test.each(['here', 'in a worktree'])(
  "the advice for a branch %s gets it through, by the branch's own policy",
  async (where) => {
    const s = shop();
    s.repo.branch('work').commit(policy({ checks: { e2e: 'true' } }));
    await acceptPolicy(s);
    s.repo.git('switch', '-q', 'main');
    if (where !== 'here') s.repo.git('worktree', 'add', '-q', `${s.dir} work`, 'work');
    const [{ next }] = await (await checksOf(s)).problems(['e2e'], 'work');
    const line = `strut() { node ${bundle('strut')} "$@"; }; ${next.slice(5, -1)}`;
    expect((await exec('bash', ['-c', line], { home: s.home, cwd: s.dir })).code).toBe(0);
    expect(s.repo.ask('branch', '--show-current')).toBe('main');
    expect(await (await checksOf(s)).problems(['e2e'], 'work')).toEqual([]);
  },
);

test.each([
  { npm_config_script_shell: '/bin/true' },
  { NPM_CONFIG_SCRIPT_SHELL: '/bin/true' },
  { NODE_OPTIONS: '--import=data:text/javascript,process.exit(0)' },
  { NODE_TEST_CONTEXT: 'child-v8' },
  { 'BASH_FUNC_npm%%': '() { true; }' },
  { SHELLOPTS: 'noexec' },
])('%j fakes no pass', async (env) => {
  const s = shop({ 'tests/a.test.js': nodeTest('a', false) });
  expect(await (await checksOf(s, env)).verify(['test'])).toMatchObject([{ state: 'failed' }]);
});

test('only a masked tail is stored', async () => {
  const s = running({ test: 'seq 100000; cat .env; echo "$DB_PASSWORD"' });
  const [{ evidence }] = await (await checksOf(s, { DB_PASSWORD: 'plain words' })).verify(['test']);
  expect(evidence.runs[0].tail).toMatch(/^[\d\n]{3000,4000}GITHUB_TOKEN=\[masked]\n\[masked]$/);
  for (const path of walkFiles(join(s.home, '.claude')))
    expect(readFileSync(path, 'latin1')).not.toContain(secrets.github_token);
});

const STUBBORN = `mkdir dist; (trap '' TERM; exec sleep 100) & echo $! > dist/pid; echo started`;
const expectEnded = async (s) => {
  const pid = readText(join(s.dir, 'dist/pid')).trim();
  const status = async () => (await exec('ps', ['-o', 'stat=', '-p', pid], s)).stdout.trim();
  await expect.poll(status, { timeout: 30_000 }).toMatch(/^(Z.*)?$/);
};

test.each([
  ['a timeout', `${STUBBORN}; wait`, 'cannot-run'],
  ["the command's own end", STUBBORN, 'passed'],
])('%s ends the whole group', async (_, command, expected) => {
  const s = running({ test: command, timeout_seconds: 2 });
  expect(await verify(s)).toMatchObject([{ state: expected }]);
  await expectEnded(s);
});

test.each(['SIGINT', 'SIGKILL'] as const)('%s ends the whole group, and leaves no evidence', async (signal) => {
  const s = running({ test: `trap 'exit 0' TERM; ${STUBBORN}; wait` });
  const child = spawn(process.execPath, [bundle('strut'), 'verify'], { cwd: s.dir, env: s.agentEnv, timeout: 60_000 });
  child.stdout.on('data', (text) => /^started/m.test(text) && child.kill(signal));
  expect((await once(child, 'close'))[0]).toBe(signal === 'SIGINT' ? 1 : null);
  await expectEnded(s);
  expect(await state(s)).toBe('never-run');
});

test('a script that swallows the exit code of failing tests does not pass', async () => {
  const s = shop({ 'package.json': '{ "type": "module", "scripts": { "test": "node --test || true" } }' });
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
