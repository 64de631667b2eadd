import { expect, test } from 'vitest';
import { FAIL } from '../../support/played-agents.ts';
import { must } from '../../support/running-workflow.ts';
import { editing, runAt } from './played-run.ts';

const SMALL = { small: true };

test.each([
  ['QUESTION: Is it refunded?', 'QUESTION: Is it refunded?', '`strut reject --reason THEIR ANSWER`', 'code'],
  ['The spec cannot be met.', 'BLOCKED: The spec cannot be met.', '`strut approve` to go on', 'code'],
  ['BLOCKED: cancel.test.js:5 is wrong.', 'BLOCKED: cancel.test.js:5 is wrong.', '`strut approve` to go on', 'tests'],
])('%j halts the run, and the answer goes to the step that can act on it', async (said, shown, advice, step) => {
  const run = await runAt('code', SMALL);
  const halted = await must(run.type(`strut-workflow halt --reason '${said}'`));
  expect(halted).toContain(`The run has halted. ${shown} Next: stop, and ask the person to type ${advice}`);
  await expect(run.complete()).rejects.toThrow(shown);

  await run.fire('UserPromptSubmit', { prompt: `strut reject --reason Don't, it's "final"` });
  const prompt = await must(run.type('strut-workflow next'));
  expect(prompt).toMatch(new RegExp(`^Step +${step}:`));
  expect(prompt).toContain(`${shown}\nSent back here by the person: Don't, it's "final"`);
  await run.until('finished');
});

test('a fix that changes nothing halts the run, with no second review', async () => {
  const run = await runAt('review', SMALL);
  run.quirks['strut-criteria-reviewer'] = editing(() => JSON.stringify(FAIL));
  expect(await run.until('halted')).toEqual(['review', 'code']);
  expect((await run.next()).missing[0]?.problem).toContain('Step code changed nothing');

  delete run.quirks['strut-criteria-reviewer'];
  run.quirks['strut-implementer'] = editing((text) => `// A shipped order has no owner.\n${text}`);
  await must(run.person('approve'));
  expect(await run.until('finished')).toEqual(['code', 'review', 'commit', 'build', 'pr']);
});

test('a review that passed stands when its step is reopened and the code stays as it was', async () => {
  const run = await runAt('commit', SMALL);
  await must(run.type("strut-workflow back code --reason 'Look again'"));
  expect(await run.until('finished')).toEqual(['code', 'commit', 'build', 'pr']);
});

test('a clean-up that changes nothing is not reviewed', async () => {
  const run = await runAt('pr-review');
  await must(run.person('reject', '--reason', 'Check the owner'));
  expect(await run.until('pr-review')).toEqual(['clean-up', 'build', 'pr']);
});
