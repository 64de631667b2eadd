import { expect, test } from 'vitest';
import { Repo } from '../support/repo.ts';
import { scene } from '../support/scene.ts';

test('a broken repository is not judged by the one around it', async () => {
  const here = scene('ready');
  new Repo(`${here.dir}/vendor`).init().commit({ 'a.js': 'a\n' }).put({ '.git/HEAD': 'junk' });
  expect((await here.askWrite('vendor/a.js')).gates).toEqual(['git']);
});

test('a gate that only warns does not turn a failure of git into a warning', async () => {
  const here = scene('main');
  new Repo(`${here.home}/.claude/strut`).put({ 'policy.yml': 'gates: { danger: warn, secret-scan: warn }' });
  here.repo.put({ '.git/index': 'junk' });
  expect(await here.askWrite('src/cart.js')).toMatchObject({ decision: 'deny', gates: ['git'] });
});
