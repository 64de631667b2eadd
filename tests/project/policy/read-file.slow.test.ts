import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { acceptPolicy } from '../../support/accept.ts';
import { scene } from '../../support/scene.ts';
import { installedHome } from '../../support/scratch.ts';

test('with an install, a policy that was parsed before still follows its file', async () => {
  const here = scene('no-test', await installedHome());
  const decisionUnder = async (mode) => {
    here.repo.put({ '.strut.yml': `gates: { test-first: ${mode} }` });
    await acceptPolicy(here);
    return (await here.askWrite('src/a.js')).decision;
  };
  for (const mode of ['off', 'off', 'oof', 'block', 'off'])
    expect(await decisionUnder(mode)).toBe(mode === 'off' ? 'pass' : 'deny');
  // One for the file, whatever it has held, and one for the text that was compared with the accepted setting.
  expect(readdirSync(`${here.home}/.claude/strut/parsed`)).toHaveLength(2);
});
