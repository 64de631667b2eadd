import { expect, test } from 'vitest';
import { Scene } from '../../support/scene.ts';
import { PlayedLoop } from '../loop/played-loop.ts';
import { reportOf } from './pages.ts';

test('a loop shows in the report of the checkout that started it', async () => {
  const loop = new PlayedLoop();
  await loop.start();
  const { text } = await reportOf(new Scene(loop.repo, loop.home));
  expect(text).toContain('Runs finished 1 of 1');
  expect(text).toContain('2 worktrees');
  expect(text).toContain('red, as test-first asks');
  expect(text).toMatch(/Checks failed 0 of [1-9]/);
});
