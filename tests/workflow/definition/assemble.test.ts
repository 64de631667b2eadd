import { describe, expect, test } from 'vitest';
import { must, started, statusOf, workflow } from '../../support/running-workflow.ts';
import { scene } from '../../support/scene.ts';

const layout = async (s) =>
  (await statusOf(s)).steps.map(({ id, task, state }) => [task, id, state].filter(Boolean).join(' '));

describe('for_each', () => {
  const steps = (max) => [
    { id: 'plan' },
    { id: 'each', for_each: { from: 'TODO.md', max, steps: [{ id: 'work' }, { id: 'look', when: ['first_task'] }] } },
    { id: 'end' },
  ];

  test('lays its steps out over the tasks that are open when it is reached', async () => {
    const s = await started(scene('ready'), steps());
    await must(workflow(s, 'complete'));
    s.repo.put({ 'TODO.md': '- [x] T001 Sum\n' });
    await must(workflow(s, 'complete', 'work'));
    expect(await layout(s)).toEqual([
      'plan done',
      'T001 work done',
      'T001 look current',
      'T002 work pending',
      'T002 look skipped',
      'end pending',
    ]);
    await must(workflow(s, 'complete'));
    expect(await must(workflow(s, 'next'))).toMatch(/Task +T002 Apply discounts/);
  });

  test('runs once without tasks', async () => {
    const s = await started(scene('no-git'), steps());
    for (const id of ['plan', 'work', 'look', 'end']) await must(workflow(s, 'complete', id));
    expect(JSON.parse(await must(workflow(s, 'next', '--json'))).state).toBe('finished');
  });

  test('holds the step before it while the list is too long', async () => {
    const s = await started(scene('ready'), steps(1));
    expect(await workflow(s, 'complete')).toMatchObject({ code: 1, stderr: expect.stringContaining('2 open tasks') });
  });
});

test('a failing step takes its detour, halts when the budget is spent, and only a person lifts that', async () => {
  const s = await started(scene(), [
    { id: 'mend', when: ['mending'] },
    { id: 'build', completion: { require_files: ['out.txt'] }, on_fail: { goto: 'mend', rounds: 1, sets: 'mending' } },
  ]);
  expect(await must(workflow(s, 'complete'))).toMatch(/sent back.*at step mend.*out\.txt/s);
  await must(workflow(s, 'complete', 'mend'));
  expect(await workflow(s, 'complete')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('budget of 1 round'),
  });
  expect(JSON.parse(await must(workflow(s, 'next', '--json'))).state).toBe('halted');
  expect((await workflow(s, 'complete')).code).toBe(1);
  expect((await s.strut('approve')).code).toBe(1);
  await must(s.person('approve'));
  s.repo.put({ 'out.txt': 'built' });
  for (const id of ['mend', 'build']) await must(workflow(s, 'complete', id));
});

test('a person sets a modifier, by a name that the workflow knows', async () => {
  const s = await started(scene(), [{ id: 'a' }, { id: 'audit', when: ['trust'] }]);
  expect(await s.person('approve', '--set', 'trsut')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('trust'),
  });
  await must(s.person('approve', '--set', 'trust=true'));
  expect(await layout(s)).toEqual(['a current', 'audit pending']);
});

describe('extends', () => {
  const extending = (steps, base = 'strut', s = scene()) => {
    s.repo.put({ 'workflows/strut.yml': `name: strut\nextends: ${base}\nsteps:\n${steps}\n` });
    return s;
  };

  test('adds and changes steps of the shipped workflow of its own name', async () => {
    const steps = '  - { id: payments, after: review, when: [payments] }\n  - { id: scan, agent: my-scanner }';
    const s = extending(steps, 'strut', scene('ready'));
    expect(await must(workflow(s, 'start', 'strut', '--change', 'Take cards'))).toMatch(/Agent +my-scanner/);
    expect((await layout(s)).join()).toContain('review pending,payments skipped,commit pending');
    expect(await must(workflow(s, 'graph'))).toMatch(
      /subgraph.*"payments<br\/>only if payments".*\n {2}end\n.*FAIL, up to 3/s,
    );
  });

  test.each([
    ['  - { id: x, after: reveiw }', 'strut', /:4:21: There is no step `reveiw`.*`review`/],
    [
      '  - { id: x, before: scan, on_fail: { goto: pr } }',
      'strut',
      /:4:45: `pr` is neither this step nor an earlier one/,
    ],
    ['  - { id: x, sets: [a] }', 'strut', /needs `completion.require_contract`/],
    ['  - { id: x, run: deploy }', 'strut', /:4:19: .*checks/],
    ['  - { id: x }', 'nothing', /:2:10: There is no other workflow/],
  ])('rejects %s over %s', async (steps, base, message) => {
    expect(await workflow(extending(steps, base), 'validate', 'strut')).toMatchObject({
      code: 2,
      stdout: expect.stringMatching(message),
    });
  });
});
