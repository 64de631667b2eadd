// `require_proof`, with real proofs: who makes one, and where each kind of failure leads.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DIRECT_TESTS } from '../../support/played-agents.ts';
import { must, statusOf, workflow } from '../../support/running-workflow.ts';
import { scratchDir } from '../../support/scratch.ts';
import { TEST } from '../../support/worlds.ts';
import { CODE, PR, running, TESTS, WORKED } from '../actions/flows.ts';

const HOLLOW = { 'tests/cart.test.js': TEST.replace('assert.equal(total([2, 3]), 5)', 'void total([2, 3])') };
const ROUNDS = `import assert from 'node:assert';
import test from 'node:test';
import { round } from '../src/util.js';
test('rounds up', () => assert.equal(round(1.6), 2));
`;
const WRITE_TESTS = { id: 'tests', allow: { write: ['test'] } };
const WRITE_CODE = { id: 'code', allow: { write: ['source'] }, completion: { require_proof: true } };
const BY_ENGINE = { ...WRITE_CODE, run: 'checks' };
const REVIEW = { id: 'review', inputs: ['.pipeline/proof.md'] };

/** A run at its second step, with `tests` written in the first and `CODE` in the second. */
async function atCode(steps: object[], tests: Record<string, string | null>, base = {}) {
  const run = await running([WRITE_TESTS, ...steps], { branch: '002-totals', base: { ...DIRECT_TESTS, ...base } });
  run.s.repo.put(tests);
  await must(run.complete());
  run.s.repo.put(CODE);
  return run;
}

test('`complete` proves the code with one run of all its tests, and the next step is given the lists', async () => {
  const log = join(scratchDir(), 'runs');
  const counting = `import { appendFileSync } from 'node:fs';\nappendFileSync(${JSON.stringify(log)}, process.cwd() + '\\n');\n`;
  const code = { ...BY_ENGINE, completion: { require_checks: ['test'], require_proof: true } };
  const { s, complete } = await atCode([code, REVIEW], TESTS, { 'tests/count.test.js': counting });
  s.repo.put({ 'src/tax.js': 'export const tax = (cents) => cents / 5;\n' });
  await must(complete());
  expect(
    readFileSync(log, 'utf8')
      .split('\n')
      .filter((dir) => dir === s.dir),
  ).toHaveLength(1);
  expect(readFileSync(join(s.dir, '.pipeline/proof.md'), 'utf8')).toMatch(/Untested functions:\n\n- tax /);
});

test('weak tests go back to their step, and broken code stays in its own', async () => {
  const { s, complete, refusal } = await atCode([BY_ENGINE, REVIEW], HOLLOW);
  await complete();
  expect(await statusOf(s)).toMatchObject({ step: 'tests' });
  s.repo.put(TESTS);
  await must(complete());
  s.repo.put({ 'src/cart.js': 'export const total = () => 4;\n' });
  expect(await refusal()).toContain('AC-001 sums prices');
  s.repo.put(CODE);
  await must(complete());
});

test('a lost test goes back once, then halts with the command that lets the run go on', async () => {
  const old = { 'tests/round.test.js': ROUNDS };
  const { s, complete, refusal } = await atCode([BY_ENGINE, REVIEW], { ...TESTS, 'tests/round.test.js': null }, old);
  s.repo.put({ 'src/util.js': 'export const round = Math.floor;\n' });
  await complete();
  await must(workflow(s, 'complete', 'tests'));
  await complete();
  const [, name = ''] = /has halted.*type `strut accept '([^']+)'`/.exec(await refusal()) ?? [];
  expect(name).toContain('rounds up');
  await must(s.person('accept', name));
  await must(s.person('approve'));
  await must(workflow(s, 'complete', 'code'));
  expect(readFileSync(join(s.dir, '.pipeline/proof.md'), 'utf8')).toContain('Tests that a person accepted');
});

test('where the main agent does the steps, it is told to prove, and which step to reopen, unless a person waives it', async () => {
  const { s, refusal } = await atCode([WRITE_CODE], HOLLOW);
  expect(await refusal()).toContain('Next: run `strut prove`');
  expect((await s.strut('prove')).code).toBe(1);
  expect(await refusal()).toContain('Next: run `strut-workflow back tests');
  await must(s.person('waive', 'proof', '--branch', '--reason', 'It is wrong'));
  await must(workflow(s, 'complete', 'code'));
});

test('`open-pr` makes the proof that the gate asks for, and its body shows it', async () => {
  const { gh, complete } = await running([PR], { ...WORKED, base: DIRECT_TESTS });
  await must(complete());
  expect(gh.pulls[0]?.body).toMatch(/## Proof\n[^#]*\| Changed tests on the base's code \| passed \|/);
});

test('it does not apply without a test command', async () => {
  const { complete } = await running([BY_ENGINE], { ...WORKED, base: { 'package.json': '{}' } });
  await must(complete());
});
