import { expect, test } from 'vitest';
import { approveStep, rejectStep } from '../../src/workflow/approvals.ts';
import type { Files } from '../support/repo.ts';
import { asPerson, must, started, statusOf, workflow } from '../support/running-workflow.ts';
import { type Scene, scene } from '../support/scene.ts';

const PLAN = '# Plan\n- [ ] Sum\n1. [ ] Round\n';
const STEPS = [
  { id: 'idea', allow: { write: ['spec'] } },
  { id: 'plan', allow: { write: [] }, completion: { require_approval: ['spec', 'plans'] } },
  { id: 'code' },
];

async function awaiting(): Promise<Scene> {
  const s = await started(scene('ready'), STEPS);
  await must(workflow(s, 'complete'));
  await expect(asPerson(s, approveStep)).rejects.toThrow('still to write plans');
  expect(await s.write('plans/a.md', PLAN)).toMatchObject({ decision: 'pass' });
  return s;
}

test('a step waits for a person, and reopens whenever the files differ from what they saw', async () => {
  const s = await awaiting();
  expect((await workflow(s, 'complete')).stderr).toContain('ask the person to type `strut approve`');
  expect(await asPerson(s, approveStep)).toContain('plans/a.md, specs/001-cart/spec.md');
  await expect(asPerson(s, approveStep)).rejects.toThrow('already approved');
  await must(workflow(s, 'complete'));

  const edits: [Files, reopens: boolean][] = [
    [{ 'plans/a.md': '# Plan\n- [x] Sum\n1. [X] Round\n' }, false],
    [{ 'plans/a.md': `\uFEFF${PLAN.replaceAll('\n', '\r\n')}` }, false],
    [{ 'plans/.DS_Store': 'x' }, false],
    [{ 'plans/a.md': `${PLAN}- [ ] More\n` }, true],
    [{ 'plans/b.md': 'More\n' }, true],
    [{ 'plans/a.md': null }, true],
  ];
  for (const [files, reopens] of edits) {
    s.repo.put({ plans: null, 'plans/a.md': PLAN }).put(files);
    expect((await s.askWrite('src/cart.js')).gates.includes('workflow-gate'), JSON.stringify(files)).toBe(reopens);
  }
  expect((await statusOf(s)).step).toBe('plan');
});

test('a reopened step is not blamed for the work that it interrupted', async () => {
  const s = await awaiting();
  await asPerson(s, approveStep);
  await must(workflow(s, 'complete'));
  s.repo.put({ 'src/cart.js': 'export const total = () => 9;\n', 'plans/a.md': 'Other\n' });
  expect((await workflow(s, 'complete', 'code')).stderr).toContain('plans/a.md changed after it was given');
  await asPerson(s, approveStep);
  expect(await must(workflow(s, 'complete', 'plan'))).toContain('is at step code');
});

test("the agent is told a rejection's reason, at whichever step it goes back to", async () => {
  const s = await awaiting();
  await asPerson(s, (project) => rejectStep(project, { reason: 'Too vague.' }));
  expect((await s.askWrite('src/cart.js')).text).toContain('Too vague.');
  await expect(asPerson(s, (project) => rejectStep(project, { reason: 'x', to: 'code' }))).rejects.toThrow(
    'comes after',
  );
  await asPerson(s, (project) => rejectStep(project, { reason: 'Wrong idea.', to: 'idea' }));
  expect(await must(workflow(s, 'status'))).toMatch(/at step idea[\s\S]*Wrong idea\./);
  expect(await must(workflow(s, 'complete'))).toContain("needs a person's approval");
});

test('with no run, nothing awaits approval', async () => {
  await expect(asPerson(scene('ready'), approveStep)).rejects.toThrow('Nothing awaits approval');
});
