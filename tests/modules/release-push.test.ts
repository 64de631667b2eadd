import { expect, test } from 'vitest';
import { scene } from '../support/scene.ts';
import { repo } from '../support/worlds.ts';

const manifest = (version: string, dependency = '2.0.0') => ({
  'package.json': `{\n  "version": "${version}",\n  "dependencies": { "a": "${dependency}" }\n}\n`,
});
const released = () => scene((dir) => repo(dir, manifest('1.0.0')));

test.each([
  ['git tag -a v1.0.0 -m Release && git push --follow-tags', 'pass'],
  ['git tag v1.0.0 && git push origin main v1.0.0', 'pass'],
  ['npm version patch && git push origin main --tags', 'pass'],
  ['git merge other && git push --follow-tags', 'deny'],
  ['git commit --allow-empty -m More && git push --follow-tags', 'deny'],
])('on main, %s: %s', async (command, decision) => {
  expect((await released().call('Bash', { command })).decision).toBe(decision);
});

test.each([
  [{ ...manifest('1.0.1'), 'CHANGELOG.md': '## 1.0.1\n' }, 'pass'],
  [manifest('1.0.1', '3.0.0'), 'deny'],
  [{ ...manifest('1.0.1'), 'src/cart.js': 'export const total = () => 1;\n' }, 'deny'],
])('a push of a tagged commit of %j: %s', async (files, decision) => {
  const here = released();
  here.repo.commit(files).git('tag', 'v1.0.1');
  expect((await here.call('Bash', { command: 'git push && git push --tags' })).decision).toBe(decision);
});
