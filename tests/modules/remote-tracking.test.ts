import { expect, test } from 'vitest';
import { adviceIn } from '../support/advice.ts';
import { scene } from '../support/scene.ts';
import { put } from '../support/scratch.ts';
import { worlds } from '../support/worlds.ts';

const start = worlds['no-upstream'];

test.each([
  ['origin/main', (dir) => start(dir).git('branch', '-u', 'origin/main'), ['remote-tracking']],
  ['a local branch', (dir) => start(dir).git('branch', '-u', 'main'), ['remote-tracking']],
  ['a pull request', (dir) => start(dir).git('config', 'branch.001-cart.merge', 'refs/pull/7/head'), []],
  [
    'its own name on a fork',
    (dir) => start(dir).git('remote', 'add', 'fork', `${dir}.git`).git('push', '-u', 'fork', 'HEAD'),
    [],
  ],
])('a branch that tracks %s', async (_, build, gates) => {
  expect((await scene(build).askWrite('src/new.js')).gates).toEqual(gates);
});

const WRITE = "echo 'export const a = 1;' > src/a.js";

test('it warns once for each branch, and a dry run does not use that up', async () => {
  const here = scene('no-upstream');
  await here.strut('explain', WRITE);
  expect(await here.askWrite('src/a.js')).toMatchObject({ decision: 'pass', gates: ['remote-tracking'] });
  here.session = 'another';
  expect((await here.askWrite('src/a.js')).text).toBe('');
  here.repo.git('branch', '-m', 'feat/cart');
  expect((await here.askWrite('src/a.js')).gates).toEqual(['remote-tracking']);
});

test('it adds nothing to what `strut branch` has said', async () => {
  const here = scene('no-upstream');
  expect((await here.strut('branch', '001-cart')).stdout).toContain('`git push -u origin 001-cart`');
  expect((await here.askWrite('src/a.js')).text).toBe('');
});

test('in block mode, only a push leads through', async () => {
  const here = scene('no-upstream');
  put(here.home, { '.claude/strut/policy.yml': 'gates: { remote-tracking: block }' });
  const ask = (command: string) => here.call('Bash', { command });
  await here.strut('branch', '001-cart');
  expect((await ask(`strut branch 001-cart && ${WRITE}`)).decision).toBe('deny');
  here.repo.git('config', 'branch.001-cart.remote', 'origin');
  here.repo.git('config', 'branch.001-cart.merge', 'refs/heads/001-cart');
  const refusal = await ask(WRITE);
  expect(refusal).toMatchObject({ decision: 'deny', gates: ['remote-tracking'] });
  const [{ run }] = adviceIn(refusal.text);
  expect((await ask(`${run} && ${WRITE}`)).text).toBe('');
  here.repo.git(...run.split(' ').slice(1));
  expect((await ask(WRITE)).text).toBe('');
});
