import { join } from 'node:path';
import { expect, test } from 'vitest';
import { statOf } from '../../../src/shared/files.ts';
import { Scene, scene } from '../../support/scene.ts';
import { installedHome } from '../../support/scratch.ts';

const say = (here, prompt) => here.fire('UserPromptSubmit', { prompt });

test('in chat, a run can be reset, and strut uninstalled, after which settings may change', async () => {
  const here = new Scene(scene('ready').repo, await installedHome());
  await here.strut('workflow', 'start', 'feature');
  expect((await say(here, 'strut-workflow reset')).notice).toBe('The run is discarded.');
  await say(here, 'strut uninstall --purge');
  expect(statOf(join(here.home, '.claude/strut'))).toBeUndefined();
  expect((await here.fire('ConfigChange', { file_path: join(here.home, '.claude/settings.json') })).decision).toBe(
    'pass',
  );
});
