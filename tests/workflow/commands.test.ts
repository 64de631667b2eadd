import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DEPLOY, must, started, statusOf, workflow } from '../support/running-workflow.ts';
import { scene } from '../support/scene.ts';
import { refusal } from './requirements/refusal.ts';

const failure = (code: number, stderr: RegExp) => ({ code, stderr: expect.stringMatching(stderr) });

describe('a run', () => {
  test('takes the base form from start to finish in a plain folder, and logs each move', async () => {
    const s = scene();
    s.repo.put({ 'workflows/Deploy.YAML': DEPLOY });
    expect(await must(workflow(s, 'start', 'deploy-pipeline'))).toContain('is at step build (1 of 2)');
    expect(await workflow(s, 'start', 'feature')).toMatchObject(failure(1, /already running/));
    expect(await workflow(s, 'complete', 'test')).toMatchObject(failure(1, /dist\/bundle\.js[\s\S]*out of order/));
    expect(await workflow(s, 'complete', 'biuld')).toMatchObject(failure(2, /Did you mean `build`/));

    s.repo.put({ 'dist/bundle.js': 'x' });
    await must(s.strut('workflow', 'complete', 'build'));
    expect(await workflow(s, 'complete', 'build')).toMatchObject(failure(1, /already done/));
    s.repo.put({ '.test-results/e2e.passed': '' });
    await must(workflow(s, 'complete'));

    expect(await statusOf(s)).toMatchObject({ state: 'finished', steps: [{ state: 'done' }, { state: 'done' }] });
    expect(await workflow(s, 'complete')).toMatchObject(failure(1, /No workflow is running/));
    const log = readFileSync(join(s.home, '.claude/strut/audit.jsonl'), 'utf8');
    expect(log).toMatch(/started[\s\S]*refused to complete step test[\s\S]*completed step test and finished/);
    await must(workflow(s, 'start', 'deploy'));
  });

  test('keeps the definition that it started with', async () => {
    const s = await started(scene(), [{ id: 'a', completion: { require_files: ['a.txt'] } }]);
    s.repo.put({ 'workflows/flow.yml': 'name: flow\nsteps: [{ id: a }]\n' });
    expect(await workflow(s, 'complete')).toMatchObject(failure(1, /a\.txt/));
  });

  test('is completed once when two ask at the same time', async () => {
    const s = await started(scene(), [{ id: 'a' }, { id: 'b' }, { id: 'c' }]);
    const exits = await Promise.all([1, 2, 3].map(() => workflow(s, 'complete', 'a')));
    expect(exits.map(({ code }) => code).sort()).toEqual([0, 1, 1]);
    expect((await statusOf(s)).step).toBe('b');
  });

  test('is reset only by a person, even when its file is damaged', async () => {
    const s = await started(scene(), [{ id: 'a' }]);
    expect(await workflow(s, 'reset')).toMatchObject(failure(1, /Only a person/));
    const runs = join(s.home, '.claude/strut/runs');
    for (const name of readdirSync(runs)) writeFileSync(join(runs, name), '{');
    expect(await workflow(s, 'status')).toMatchObject(failure(2, /damaged.*strut-workflow reset/));
    await must(s.person('workflow', 'reset'));
    expect(await statusOf(s)).toEqual({ state: 'none' });
  });
});

test('going back has a budget, which a person is not held to', async () => {
  const s = await started(scene(), [{ id: 'a' }, { id: 'b' }]);
  const args = ['back', 'a', '--reason', 'again'];
  expect(await refusal(s, ...args)).toContain('not done yet');
  for (let round = 0; round < 3; round++) {
    await must(workflow(s, 'complete'));
    await must(workflow(s, ...args));
  }
  await must(workflow(s, 'complete'));
  expect(await refusal(s, ...args)).toContain('ask the person');
  await must(s.person('workflow', ...args));
});
