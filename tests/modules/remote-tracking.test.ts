import { expect, test } from 'vitest';
import { scene } from '../support/scene.ts';
import { worlds } from '../support/worlds.ts';

const start = worlds['no-upstream'];

test.each([
  ['origin/main', (dir) => start(dir).git('branch', '-u', 'origin/main'), ['remote-tracking']],
  ['a local branch', (dir) => start(dir).git('branch', '-u', 'main'), ['remote-tracking']],
  [
    'its own name on a fork',
    (dir) => start(dir).git('remote', 'add', 'fork', `${dir}.git`).git('push', '-u', 'fork', 'HEAD'),
    [],
  ],
])('a branch that tracks %s', async (_, build, gates) => {
  expect((await scene(build).askWrite('src/new.js')).gates).toEqual(gates);
});
