import { expect, test } from 'vitest';
import { acceptPolicy } from '../support/accept.ts';
import { adviceIn } from '../support/advice.ts';
import { scene } from '../support/scene.ts';
import { honest } from '../support/unproved.ts';

const MERGE = { command: 'git merge 001-cart' };
const onMain = (files = {}) => scene((dir) => honest(dir, files).git('switch', '-q', 'main'));
const thereAndBack = (command: string) => ({ run: `git switch 001-cart && ${command} && git switch -` });

test('an untested merge names both gates, and asks for one run', async () => {
  const { gates, text } = await onMain().call('Bash', MERGE);
  expect(gates).toEqual(['proof', 'e2e-merge']);
  expect(adviceIn(text)).toEqual([thereAndBack('strut prove')]);
  expect(text).not.toContain('strut verify');
});

test('an e2e check is a run of its own', async () => {
  const here = onMain({ 'package.json': JSON.stringify({ scripts: { test: 'node --test', e2e: 'node -e 0' } }) });
  const { text } = await here.call('Bash', MERGE);
  expect(adviceIn(text)).toEqual([thereAndBack('strut prove'), thereAndBack('strut verify e2e')]);
});

test.each(['off', 'warn', 'waived'])('with proof %s, e2e-merge asks for its own run', async (how) => {
  const here = onMain(how === 'waived' ? {} : { '.strut.yml': `gates: { proof: ${how} }\n` });
  await acceptPolicy(here);
  if (how === 'waived') await here.person('waive', 'proof', '--for', '5m', '--reason', 'Hotfix');
  const { gates, text } = await here.call('Bash', MERGE);
  expect(gates).toEqual(how === 'warn' ? ['e2e-merge', 'proof'] : ['e2e-merge']);
  expect(adviceIn(text)).toContainEqual(thereAndBack('strut verify test'));
});

test('a project with no test command needs no proof', async () => {
  const here = onMain({ 'package.json': null });
  for (const command of ['gh pr create -t T001 -H 001-cart', 'gh pr ready 3', MERGE.command])
    expect((await here.call('Bash', { command })).gates, command).toEqual([]);
});
