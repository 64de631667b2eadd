import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkSettings } from '../../../src/commands/doctor/hooks.ts';
import { getInstallLayout } from '../../../src/commands/install/layout.ts';
import { runClient } from '../../support/real-client.ts';
import { put, scratchDir } from '../../support/scratch.ts';

const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: ': >"$HOME/ran"' }] }] };
const off = { disableAllHooks: true };
const safeMode = { CLAUDE_CODE_SAFE_MODE: '1' };

test.each<[string, { user?: object; project?: object; local?: object; env?: Record<string, string> }, boolean]>([
  ['disabled by the project', { project: off }, false],
  ['disabled by the user, and enabled locally', { user: off, local: { disableAllHooks: false } }, true],
  ['a managed key outside managed settings', { user: { allowManagedHooksOnly: true } }, true],
  ['a value of the wrong type', { user: { cleanupPeriodDays: '30' } }, false],
  ['safe mode in the environment', { env: safeMode }, false],
  ["bare mode in the user's settings", { user: { env: { CLAUDE_CODE_SIMPLE: '1' } } }, false],
  ["safe mode in a project's settings", { project: { env: safeMode } }, true],
])('the doctor and the real client agree: %s', async (_, { user, project = {}, local = {}, env }, runs) => {
  const home = put(scratchDir(), { '.claude/settings.json': JSON.stringify({ ...user, hooks }) });
  const cwd = put(scratchDir(), {
    '.claude/settings.json': JSON.stringify(project),
    '.claude/settings.local.json': JSON.stringify(local),
  });
  await runClient({ home, cwd, script: [], env });
  const results = checkSettings(getInstallLayout({ HOME: home }), { HOME: home, ...env }, cwd, scratchDir());
  expect([existsSync(join(home, 'ran')), results.every(({ status }) => status !== 'fail')]).toEqual([runs, runs]);
});
