import { expect, test } from 'vitest';
import { acceptPolicy } from '../support/accept.ts';
import { scene } from '../support/scene.ts';

const TICKETS = { '.strut.yml': "gates:\n  pr-per-task:\n    ticket_pattern: 'SHOP-\\d+'\n" };
const OWN_LIST = { 'specs/001-cart/tasks.md': '- [ ] 1.1 Sum\n' };

async function ask(files, args: string, world = 'ready' as const) {
  const here = scene(world);
  here.repo.put(files);
  await acceptPolicy(here);
  return here.call('Bash', { command: `gh pr create --draft ${args}` });
}

test.each([
  [{}, '--fill'],
  [{}, '--title "Sum the cart" --body T001'],
  [{}, '-t "T0011 Sum"'],
  [{}, '-t "T009 Sum"'],
  [{}, '-t "SHOP-12 Sum"'],
  [OWN_LIST, '-t "T001 Sum"'],
  [{ 'TODO.md': null, 'todo.md': '- [ ] T001 Sum\n' }, '-t Sum'],
  [TICKETS, '-t Sum'],
])('with %j, %s is refused, and the title that the refusal gives passes', async (files, args) => {
  const { gates, text } = await ask(files, args);
  expect(gates).toEqual(['pr-per-task']);
  expect((await ask(files, /`(--title .*?)`/.exec(text)[1])).decision).toBe('pass');
});

test.each([
  [{}, '--title="feat(T002): discounts"'],
  [{}, '--title "$(./title)"'],
  [OWN_LIST, '-t "1.1 Sum"'],
  [TICKETS, '-t "SHOP-12 Sum"'],
  [{ 'TODO.md': null }, '--fill'],
  [{ 'TODO.md': '- [ ] Sum the cart\n' }, '--fill'],
])('with %j, %s passes', async (files, args) => expect((await ask(files, args)).decision).toBe('pass'));

test('a light branch is exempt', async () => expect((await ask({}, '--fill', 'light')).decision).toBe('pass'));

test('a faulty list is named', async () => {
  expect((await ask({ 'TODO.md': '- [ ] T1 a\n- [ ] T1 b\n' }, '-t T1')).text).toContain('TODO.md: Lines 1 and 2');
});
