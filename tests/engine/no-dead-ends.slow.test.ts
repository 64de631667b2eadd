import { expect, test } from 'vitest';
import { insist } from '../support/following.ts';
import { scene } from '../support/scene.ts';
import { installedHome } from '../support/scratch.ts';
import { worlds } from '../support/worlds.ts';

const home = await installedHome();

test.each(Object.keys(worlds))('from %s, following refusals reaches a source write and a commit', async (world) => {
  const here = scene(world, home);
  expect(await insist(here, "mkdir -p src && echo 'export const fresh = 1;' > src/fresh.js")).toBeLessThanOrEqual(1);
  if (world === 'no-git') here.repo.init();
  const stage = world === 'conflict' ? 'git checkout --ours src/cart.js && git add src' : 'git add src/fresh.js';
  await insist(here, `${stage} && git commit -qm Fresh`);
  expect(here.repo.ask('ls-tree', '-r', '--name-only', 'HEAD')).toContain('src/fresh.js');
});

test('in a repository with no remote, following refusals merges a branch into main', async () => {
  const here = scene('no-remote', home);
  here.repo.put({ 'src/cart.js': 'export const total = (prices) => prices.reduce((a, b) => a + b, 0);\n' });
  expect(await insist(here, 'git commit -qam "Sum the cart"')).toBe(0);
  expect(await insist(here, 'git switch -q main && git merge -q 001-cart && git branch -d 001-cart')).toBe(1);
  expect(here.repo.ask('log', '-1', '--format=%s', 'main')).toBe('Sum the cart');
});
