import { expect, test } from 'vitest';
import { scene } from '../support/scene.ts';

const COMMIT = 'git add -A && git commit -m Sum';

test.each([
  ['source alone', { 'src/a.js': 'a\n' }, COMMIT, ['docs']],
  ['source and a ticked task', { 'src/a.js': 'a\n', 'TODO.md': '- [x] T001 Sum\n' }, COMMIT, ['docs']],
  ['source and docs', { 'src/a.js': 'a\n', 'docs/guide.md': 'Sums.\n' }, COMMIT, []],
  ['docs written earlier in the line', { 'src/a.js': 'a\n' }, `echo Sums >> README.md && ${COMMIT}`, []],
  ['tests alone', {}, COMMIT, []],
])('committing %s', async (_, files, command, gates) => {
  const here = scene('case-added');
  here.repo.put(files);
  expect(await here.call('Bash', { command })).toMatchObject({ decision: 'pass', gates });
});
