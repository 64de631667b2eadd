import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pluginHooks } from '../../../src/hook/claude-code/settings.ts';
import { ROOT } from '../../support/environment.ts';

const AGENTS = readdirSync(join(ROOT, 'plugin/agents')).sort();

const readJson = (path: string) => JSON.parse(readFileSync(join(ROOT, path), 'utf8'));
const printed = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

test('the hooks file and the manifest are in step with their sources', async () => {
  const { name, version, description, license } = readJson('package.json');
  // The client takes no folder for `agents`.
  const agents = AGENTS.map((file) => `./plugin/agents/${file}`);
  const hooks = ['./plugin/hooks.json', './plugin/skills/strut/hooks/hooks.json'];
  const parts = { hooks, skills: './plugin/skills', agents };
  const manifest = { name, version, description, license, author: { name }, ...parts };
  await expect(printed(pluginHooks())).toMatchFileSnapshot(join(ROOT, 'plugin/hooks.json'));
  await expect(printed(manifest)).toMatchFileSnapshot(join(ROOT, '.claude-plugin/plugin.json'));
});
