import { expect, test } from 'vitest';
import { scene } from '../../support/scene.ts';

test.each([
  ['main', ['frobnicate'], 2, /unknown command/],
  ['main', ['branch'], 2, /missing required argument/],
  ['main', ['branch', 'two words'], 2, /not a valid branch name/],
  ['main', ['branch', 'develop'], 1, /protected/],
  ['no-git', ['branch', 'x'], 1, /git init/],
  ['no-spec', ['spec', 'use', 'README.md'], 2, /No spec is called/],
  ['empty-spec', ['spec', 'use', 'cart'], 1, /nothing beyond headings/],
])('in %s, strut %j exits %i without a stack', async (world, args, code, message) => {
  const exit = await scene(world).strut(...args);
  expect(exit).toMatchObject({ code, stderr: expect.stringMatching(message) });
  expect(exit.stderr).not.toMatch(/^\s+at /m);
});
