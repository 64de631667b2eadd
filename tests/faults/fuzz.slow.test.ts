import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Random } from '../../bench/fuzz/random.ts';
import { targets } from '../../bench/fuzz/targets.ts';
import { markTaskDone } from '../../src/workflow/claims/mark-done.ts';
import { loadWorkflow } from '../../src/workflow/definition/load-workflow.ts';
import { sampleProject } from '../effects/sample-project.ts';
import { put, scratchDir } from '../support/scratch.ts';

const SEEDS = Number(process.env.FUZZ_SEEDS ?? 60);

test.each(Object.keys(targets))('the first inputs of the %s fuzzer find nothing', async (name) => {
  const target = targets[name](scratchDir());
  let accepted = 0;
  for (let seed = 1; seed <= SEEDS; seed++) {
    const random = new Random(seed);
    if (await target.check(target.make(random), random)) accepted++;
  }
  expect(accepted).toBeGreaterThan(SEEDS / 10);
});

// Regression tests for faults that longer fuzzing runs found.

test.each([
  '<!-- [1] -->- [%] T001 Sum',
  '<!-- [ ]\né [x] -->- [%] T001 Sum',
  '- <!-- ] --> [%] T001 Sum <!-- [ ] -->',
  '<!--\n\u2028 -->- [%] T001 Sum\u2028',
])('marking a task done changes its checkbox, not a comment: %j', (text) => {
  const file = `${put(scratchDir(), { 'TODO.md': text.replace('%', ' ') })}/TODO.md`;
  markTaskDone(file, 'T001');
  expect(readFileSync(file, 'utf8')).toBe(text.replace('%', 'x'));
});

test('a workflow whose path is a lone ! is refused when it is read, not when a gate meets it', () => {
  const dir = put(scratchDir(), { 'a.yml': 'name: a\nsteps:\n  - { id: a, allow: { write: ["!"] } }\n' });
  expect(() => loadWorkflow(`${dir}/a.yml`)).toThrow(/a.yml:3:\d+: The path `!` names nothing/);
});

test.each([
  ['thousands of keys on one line', `name: a\nsteps:\n  - { ${'id: '.repeat(9000)}a }`, false],
  [
    'a for_each called constructor',
    'name: a\nsteps:\n  - { id: constructor, for_each: { from: tasks, steps: [id: a] } }',
    true,
  ],
  [
    'a failing step called constructor',
    'name: a\nsteps:\n  - { id: constructor, on_fail: { goto: constructor } }',
    true,
  ],
])('a workflow with %s breaks nothing', async (_, text, isValid) => {
  const { check } = targets.workflow(scratchDir());
  for (let seed = 1; seed <= 10; seed++) expect(await check(text, new Random(seed))).toBe(isValid);
});

test.each([
  ['a loop that only bash can parse', 'for i in ${y#>({ echo a; })}; do :; done'],
  ['a pattern too long for a regular expression', `case a in '${'in '.repeat(30_000)}') ;; esac`],
  ['a reset to an unknown revision', 'git reset "$REV"'],
  ['thousands of steps into a folder', 'cd src && ls *.js; '.repeat(4000)],
])('a write is seen after %s', async (_, command) => {
  const { dir, summary } = sampleProject('bash');
  expect(await summary(`${command}\necho x > ${dir}/last.js`)).toContain('write last.js');
});
