import { expect, test } from 'vitest';
import { scene } from '../support/scene.ts';
import { put } from '../support/scratch.ts';
import { repo, TEST } from '../support/worlds.ts';

const SUMS = 'export const total = (xs) => xs.reduce((a, b) => a + b, 0);\n';

const working = (dir, files = {}) =>
  repo(dir, files)
    .branch('001-cart')
    .commit({ 'tests/cart.test.js': TEST, 'src/cart.js': SUMS, 'docs/guide.md': 'Sums.\n' })
    .push();

function withoutProof(build) {
  const here = scene(build);
  put(here.home, { '.claude/strut/policy.yml': 'gates: { proof: off }\n' });
  return here;
}

const gatesOn = async (here, command) => (await here.call('Bash', { command })).gates;

test("a green run opens the merge of that branch's code, from main too, until the code changes", async () => {
  const here = withoutProof(working);
  expect((await here.strut('verify', 'test')).code).toBe(0);
  here.repo.commit({ 'specs/001-cart/plan.md': 'A plan is no code.\n' }).git('switch', 'main');
  expect(await gatesOn(here, 'git merge 001-cart')).toEqual([]);
  expect(await gatesOn(here, 'gh pr merge 001-cart')).toEqual([]);
  expect(
    await gatesOn(
      here,
      'git switch 001-cart && echo >> src/cart.js && git commit -am x && git switch main && git merge 001-cart',
    ),
  ).toEqual(['e2e-merge']);
  here.repo.git('switch', '001-cart').commit({ 'src/util.js': '' }).git('switch', 'main');
  expect(await gatesOn(here, 'git merge 001-cart')).toEqual(['e2e-merge']);
});

test('a failing run does not', async () => {
  const here = withoutProof('ready');
  expect((await here.strut('verify', 'test')).code).toBe(1);
  expect((await here.call('Bash', { command: 'gh pr merge' })).text).toContain('check failed');
});

test('where e2e is set, green unit tests are not enough', async () => {
  const scripts = { test: 'node --test', e2e: 'node -e 0' };
  const here = withoutProof((dir) => working(dir, { 'package.json': JSON.stringify({ type: 'module', scripts }) }));
  await here.strut('verify', 'test');
  expect((await here.call('Bash', { command: 'gh pr merge' })).text).toContain('Next: run `strut verify e2e`');
  await here.strut('verify', 'e2e');
  expect(await gatesOn(here, 'gh pr merge')).toEqual([]);
});

test('a project with no tests to run is not held', async () => {
  const here = withoutProof((dir) =>
    repo(dir, { 'package.json': null }).branch('x').commit({ 'a.md': 'a' }).git('switch', 'main'),
  );
  expect(await gatesOn(here, 'git merge x')).toEqual([]);
});

test('a page that changed after the run needs another, since a test may read it', async () => {
  const here = withoutProof(working);
  expect((await here.strut('verify', 'test')).code).toBe(0);
  expect(await gatesOn(here, 'echo x > README.md && git commit -am x && gh pr merge')).toEqual(['e2e-merge']);
  here.repo.commit({ 'README.md': 'Broken\n' }).git('switch', 'main');
  expect(await gatesOn(here, 'git merge 001-cart')).toEqual(['e2e-merge']);
});
