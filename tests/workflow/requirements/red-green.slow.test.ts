import { expect, test } from 'vitest';
import { must, SOURCE, started, TESTS, workflow } from '../../support/running-workflow.ts';
import { scene } from '../../support/scene.ts';
import { refusal } from './refusal.ts';

test('red, green, and back to fix a frozen test', async () => {
  const s = await started(scene('no-test'), [
    { id: 'tests', allow: { write: ['test'] }, completion: { require_changed: ['test'], require_failing: true } },
    { id: 'code', allow: { write: ['source'] }, completion: { require_checks: ['lint', 'test'] } },
  ]);
  expect(await refusal(s, 'complete')).toContain('write `tests/cart.test.js`');
  s.repo.put(TESTS);
  await s.strut('verify', 'test');
  await must(workflow(s, 'complete'));

  s.repo.put(SOURCE);
  await must(s.strut('verify', 'test'));
  await must(workflow(s, 'back', 'tests', '--reason', 'a typo'));
  await s.write('tests/search.test.js', TESTS['tests/search.test.js'].replace('nothing', 'none'));
  await must(workflow(s, 'complete', 'tests'));
  expect(await refusal(s, 'complete')).toContain('last run on other code');
  await must(s.strut('verify', 'test'));
  await must(workflow(s, 'complete'));
  expect(await must(s.strut('log'))).toContain('went back from step code to tests: a typo');
});
