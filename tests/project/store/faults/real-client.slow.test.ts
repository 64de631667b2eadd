import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Grants } from '../../../../src/project/store/grants.ts';
import { runClient, writeStep } from '../../../support/real-client.ts';
import { scene } from '../../../support/scene.ts';
import { installedHome, put, scratchDir } from '../../../support/scratch.ts';

test('the last resort that `strut off` names does get a person past the hooks', async () => {
  const unwritable = join(put(scratchDir(), { file: '' }), 'file');
  const advice = await new Grants(unwritable).turnOff().then(String, String);
  const [, settings = ''] = /`claude --settings '(.+)'`/.exec(advice) ?? [];
  const { home, dir: cwd } = scene('main', await installedHome());
  const file = join(cwd, 'src/new.js');
  await runClient({ home, cwd, args: ['--settings', settings], script: [writeStep(file, 'x();\n')] });
  expect(existsSync(file)).toBe(true);
});
