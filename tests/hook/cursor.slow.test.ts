import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findRunningResident, stopResident } from '../../src/hook/resident/address.ts';
import { scene } from '../support/scene.ts';
import { installedHome } from '../support/scratch.ts';
import { call, payloadOf, send } from './cursor-support.ts';

test('the installed entries answer alike, cold and through the resident', async () => {
  const here = scene('main', await installedHome());
  const dir = join(here.home, '.claude/strut');
  onTestFinished(() => stopResident(dir));
  const { hooks } = JSON.parse(readFileSync(join(here.home, '.claude/settings.json'), 'utf8'));
  const installed = (entry: string, event: string, fields: object) =>
    send(here, payloadOf(here, event, fields), ['/bin/sh', '-c', hooks[entry][0].hooks[0].command]);
  const write = () => installed('PreToolUse', 'preToolUse', call('Shell', { command: 'echo x > src/a.js' }));

  const cold = await write();
  expect(cold.own.permission).toBe('deny');
  await expect.poll(() => findRunningResident(dir), { timeout: 20_000 }).toBeDefined();
  expect((await installed('UserPromptSubmit', 'beforeSubmitPrompt', { prompt: 'strut off' })).own.continue).toBe(false);
  expect((await write()).stdout).toBe(cold.stdout);
  expect((await installed('SessionStart', 'sessionStart', {})).own.additional_context).toContain('main');
  expect(readFileSync(join(dir, 'audit.jsonl'), 'utf8')).toContain(here.session);
});
