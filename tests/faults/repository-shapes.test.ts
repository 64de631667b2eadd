import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scene } from '../support/scene.ts';

test.each([
  ['tool.bare', true, 'branch'],
  ['tool.bare', false, 'branch'],
  ['core.bare', true, 'git'],
])('setting %s in a checkout (with an index: %s) lets no source through', async (key, hasIndex, gate) => {
  const here = scene('main');
  here.repo.git('config', key, 'true');
  if (!hasIndex) rmSync(`${here.dir}/.git/index`);
  expect((await here.askWrite('src/new.js')).gates).toContain(gate);
});
