import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readText } from '../../../src/shared/files.ts';
import { openClient } from '../../support/interactive-client.ts';
import { bashStep, runClient } from '../../support/real-client.ts';
import { scene } from '../../support/scene.ts';
import { installedHome } from '../../support/scratch.ts';
import { hasTmux } from '../../support/terminal.ts';

test('headless, with every command allowed, neither the command, a script nor the prompt agrees', async () => {
  const here = scene('no-test', await installedHome());
  const command = 'strut no-test --reason Trivial';
  here.repo.put({ 'dist/plain.sh': `${command}\n`, 'dist/posing.sh': `env -u CLAUDECODE ${command}\n` });
  const script = [command, 'sh dist/plain.sh', 'sh dist/posing.sh'].map(bashStep);
  const { results } = await runClient({ home: here.home, cwd: here.dir, script, prompt: command });
  expect(results.map(({ text }) => /Only a person can/.test(text))).toEqual([true, true, true]);
  expect((await here.askWrite('src/a.js')).gates).toEqual(['test-first']);
});

test('in the interactive client, one key refuses, or lets a whole line branch, write and commit', async ({ skip }) => {
  skip(!hasTmux, 'tmux is not installed');
  const here = scene('main', await installedHome());
  const line = (reason: string) =>
    `strut branch fix/x && strut no-test --reason ${reason} && echo 'export const total = () => 9;' > src/cart.js && git commit -qam Nine`;
  const client = await openClient(here.home, here.dir, ['Lazy', 'Constant'].map(line).map(bashStep));
  onTestFinished(client.close);
  await client.expectToShow('accept edits');
  await client.say('change the total');
  await client.expectToShow("The agent's reason: Lazy");
  client.press('Escape');
  await client.expectToShow('Interrupted');

  await client.say('give a better reason');
  await client.expectToShow("The agent's reason: Constant");
  // The client ignores a key that comes just as its prompt opens.
  const logAfterEnter = () => {
    client.enter();
    return readText(join(here.home, '.claude/strut/audit.jsonl'));
  };
  await expect.poll(logAfterEnter, { timeout: 30_000, interval: 500 }).toContain('"kind":"no-test"');
  const messages = here.repo.ask('log', '--format=%B', 'main..');
  expect(messages).toMatch(/Strut-No-Test: Constant\n[\s\S]*Nine/);
  expect(messages).not.toContain('Lazy');
  expect((await here.person('ci', '--base', 'main')).code).toBe(0);
});
