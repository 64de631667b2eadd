import { expect, test } from 'vitest';
import { DIRECT_TESTS } from '../../support/played-agents.ts';
import type { Files } from '../../support/repo.ts';
import { must } from '../../support/running-workflow.ts';
import { PlayedRun } from '../../workflow/actions/played-run.ts';

const START = "strut-workflow start strut --change 'Cancel an order'";
const FAILING = "import test from 'node:test';\ntest('is old', () => { throw new Error(); });\n";
const asItIs = () => {};

test.each<[string, Files, (run: PlayedRun) => unknown, RegExp]>([
  ['nothing', {}, asItIs, /^Step +scan:/],
  ['a test', { 'tests/old.test.js': FAILING }, asItIs, /^1 test already fails on the base: .*is old.*\n\nStep +scan:/],
  [
    'the test command',
    { '.strut.yml': 'checks: { test: exit 3 }' },
    asItIs,
    /^The test check does not pass on the base/,
  ],
  [
    'the remote',
    {},
    ({ repo }) => repo.git('remote', 'remove', 'origin'),
    /^The repository has no remote\. Next: run `git remote add origin URL`/,
  ],
  ['gh', {}, ({ gh }) => gh.set({ loggedIn: false }), /^gh is not logged in to GitHub\. Next: run `gh auth login`/],
])('before any agent runs, `start` finds fault with %s', async (_, files, spoil, printed) => {
  const run = new PlayedRun({}, { ...DIRECT_TESTS, ...files });
  spoil(run);
  expect(await must(run.type(START))).toMatch(printed);
});
