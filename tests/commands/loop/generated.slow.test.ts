import { expect, test } from 'vitest';
import { PlayedLoop } from './played-loop.ts';

const GENERATE = 'cat src/*.js > README.md';

test.each([
  ['the build', { build: GENERATE }, 0],
  ['another check', { lint: GENERATE }, 1],
])('a file that %s generates is reviewed, and reaches the pull request', async (_, checks, fixes) => {
  const loop = new PlayedLoop({ checks: { test: 'node --test', ...checks } });
  loop.quirks.review = ({ output }) => ({ [output]: '{ "verdict": "PASS", "summary": "Read.", "findings": [] }' });
  loop.quirks.fix = () => ({});
  await loop.start();
  expect(loop.gh.pulls).toHaveLength(1);
  expect(loop.repo.ask('diff', '--name-only', 'main', 'origin/loop/cancel')).toContain('README.md');
  expect(loop.stages.filter((stage) => stage === 'fix')).toHaveLength(fixes);
});
