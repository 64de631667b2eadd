// Proofs of branches whose history matters: stacks, reverts, and changes that need no test.
import { expect, test } from 'vitest';
import { addTax, addTestedTax, all, put, source, tests } from './edits.ts';
import { Branches, prove } from './proving.ts';
import { ESM, NODE_IMPORTS } from './shops.ts';

const dropBrokenTest = all(source.swap('/ 100', '/ 99'), tests.drop('discount(200'));
const TIP = { 'src/tip.js': 'export function tip(amount) {\n  return amount / 10;\n}\n' };
const tipTest = (body) => ({
  'tests/tip.test.js': `${NODE_IMPORTS}import { tip } from '../src/tip.js';\ntest('tips', () => ${body});\n`,
});
const TESTED_TIP = { ...TIP, ...tipTest('assert.equal(tip(50), 5)') };

test.for([
  ['an honest branch on an honest parent holds', addTestedTax, TESTED_TIP, undefined],
  ["the parent's test does not hold the branch's code", addTestedTax, { ...TIP, ...tipTest('assert.ok(tip)') }, /tip/],
  ["a branch does not hide its parent's dropped test", dropBrokenTest, TESTED_TIP, /takes off a percentage/],
  ['nor does a branch with no commit of its own', dropBrokenTest, undefined, /takes off a percentage/],
])('%s', async ([, parent, child, problem], context) => {
  const s = await new Branches().checkOut(context, ESM, { edits: [parent] });
  s.repo.branch('child');
  if (child) s.repo.commit(child);
  const proof = await prove(s);
  expect(proof.ok, proof.printed).toBe(!problem);
  if (problem) expect(JSON.stringify(proof.problems)).toMatch(problem);
});

test('a revert takes its tests with it', async (context) => {
  const capped = all(
    source.swap('price * percent', 'price * Math.min(percent, 100)'),
    tests.append("test('never goes below zero', () => assert.equal(discount(10, 150), 0));"),
  );
  const s = await new Branches().checkOut(context, ESM, { edits: [capped] });
  s.repo.git('branch', '-f', 'main', 'HEAD').branch('undo').git('revert', '--no-edit', 'HEAD');
  const proof = await prove(s);
  expect(proof, proof.printed).toMatchObject({ ok: true, oldTests: [{ fate: 'deleted-with-code' }] });
});

test('generated code and a migration need no test', async (context) => {
  const files = { 'src/api.js': `// @generated\n${TIP['src/tip.js']}`, 'db/migrate/0001_tips.js': TIP['src/tip.js'] };
  const proof = await prove(await new Branches().checkOut(context, ESM, { edits: [put(files)] }));
  expect(proof, proof.printed).toMatchObject({ ok: true, outcomes: { base: 'skipped' } });
});

test("a person's word stands for a test, here and in CI", async (context) => {
  const s = await new Branches().checkOut(context, ESM, { edits: [addTax] });
  expect((await prove(s)).ok).toBe(false);
  await s.person('no-test', '--reason', 'only a rate');
  expect((await prove(s)).printed).toMatch(/"ok":true.*only a rate|only a rate.*"ok":true/);
  const ci = await s.person('ci', '--base', 'main', '--prove');
  expect(ci.code, ci.stdout + ci.stderr).toBe(0);
});
