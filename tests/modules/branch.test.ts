import { expect, test } from 'vitest';
import { scene } from '../support/scene.ts';
import { repo, worlds } from '../support/worlds.ts';

const stopAtConflict = (made, ...args) => {
  expect(() => made.git(...args)).toThrow();
  return made;
};
const remoteDefault = (dir) => repo(dir).branch('stable').push().git('remote', 'set-head', 'origin', 'stable');

test.each([
  ['master', (dir) => repo(dir).git('branch', '-m', 'master'), 'src/a.js'],
  ["the remote's default", remoteDefault, 'src/a.js'],
  ['a detached HEAD', (dir) => repo(dir).git('switch', '-q', '--detach'), 'tests/a.test.js'],
  ['main, through a dangling link', (dir) => repo(dir).link('notes.md', 'src/new.js'), 'notes.md'],
  ['main, past an empty .git', (dir) => repo(dir).put({ 'src/.git/keep': '' }), 'src/a.js'],
  [
    'main, to a tracked file that an ignore rule matches',
    (dir) => repo(dir).put({ '.gitignore': 'src/\n' }),
    'src/cart.js',
  ],
  ['main, to a script by its old shebang', (dir) => repo(dir, { 'bin/run': '#!/bin/sh\n' }), 'bin/run'],
])('refuses a write on %s', async (_, build, path) => {
  expect((await scene(build).askWrite(path)).gates).toContain('branch');
});

test.each([
  ['a branch whose name starts like main', (dir) => repo(dir).branch('main-menu'), 'tests/a.test.js'],
  [
    'a rebase of a work branch',
    (dir) => stopAtConflict(worlds.conflict(dir).git('merge', '--abort'), 'rebase', 'main'),
    'tests/a.test.js',
  ],
  [
    'main, to resolve a conflict that is staged already',
    (dir) =>
      stopAtConflict(worlds.conflict(dir).git('merge', '--abort').git('switch', 'main'), 'merge', '001-cart').git(
        'add',
        '.',
      ),
    'src/cart.js',
  ],
])('passes a write on %s', async (_, build, path) => {
  expect(await scene(build).askWrite(path)).toMatchObject({ decision: 'pass' });
});
