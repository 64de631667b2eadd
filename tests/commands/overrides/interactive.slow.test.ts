import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readText } from '../../../src/shared/files.ts';
import { openClient } from '../../support/interactive-client.ts';
import { scene } from '../../support/scene.ts';
import { installedHome, put } from '../../support/scratch.ts';
import { hasTmux } from '../../support/terminal.ts';

const POLLING = { timeout: 30_000, interval: 200 };

test('in the interactive client, a person gives commands in chat', async ({ skip }) => {
  skip(!hasTmux, 'tmux is not installed');
  const here = scene('ready', await installedHome());
  here.repo.put({
    'workflows/gated.yml':
      'name: gated\nsteps:\n  - id: plan\n    completion: { require_approval: [README.md] }\n  - id: build\n',
    'README.md': 'The plan.\n',
  });
  expect((await here.strut('workflow', 'start', 'gated')).stderr).toBe('');
  const client = await openClient(here.home, here.dir, []);
  onTestFinished(client.close);
  const shows = (text) => expect.poll(client.screen, POLLING).toContain(text);
  async function say(text) {
    client.type(text);
    await shows(text);
    client.enter();
  }
  await shows('accept edits');

  client.type('!');
  await say('strut approve');
  await shows('alone as a chat message');
  expect((await here.strut('workflow', 'complete')).code).toBe(1);

  await say('strut approve --note looks good');
  await expect
    .poll(() => JSON.stringify(client.model.requests.at(-1)?.messages), POLLING)
    .toContain('The person gave `strut approve`, and strut has carried it out');
  await shows('UserPromptSubmit says');
  expect(readText(join(here.home, '.claude/strut/audit.jsonl'))).toContain('looks good');

  put(here.dir, { '.claude/settings.local.json': '{"disableAllHooks":true}\n' });
  await expect.poll(() => readText(join(here.home, '.claude/strut/audit.jsonl')), POLLING).toContain('ConfigChange');
  await say('strut off');
  await shows('sets `disableAllHooks`');
  await shows('The guards and the audit log stay on');
});
