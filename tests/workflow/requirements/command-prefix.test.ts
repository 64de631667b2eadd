import { beforeAll, describe, expect, test } from 'vitest';
import { must, started, workflow } from '../../support/running-workflow.ts';
import { type Scene, scene } from '../../support/scene.ts';

describe('commands', () => {
  let s: Scene;
  beforeAll(async () => {
    s = await started(scene('ready'), [
      { id: 'build', commands: ['npm run build'] },
      {
        id: 'ship',
        gate: { require_files: ['ok.md'] },
        commands: ['npm run deploy', 'git tag', './ship.sh', 'helm upgrade --install'],
      },
    ]);
  });
  const isHeld = async (command: string) => (await s.call('Bash', { command })).gates.includes('workflow-gate');

  test.each([
    'npm run deploy',
    'npm run --silent deploy -- --prod',
    'npm --prefix web run-script deploy',
    'npm test && CI=1 timeout 60 npm run "deploy" | tail',
    'bash -c "npm run deploy"',
    'git -C . -c a.b=c tag v1',
    '/usr/bin/git --no-pager tag v1',
    'bash -e ship.sh',
    'helm -n prod upgrade --install shop .',
  ])('holds %s', async (command) => expect(await isHeld(command)).toBe(true));

  test.each([
    'npm run build',
    'npm run deploy-docs',
    'npm run deploy --help',
    'echo npm run deploy',
    'grep -r "npm run deploy" docs',
    'git log --grep tag',
    'git --no-pager log tag',
    'cat ship.sh',
  ])('passes %s', async (command) => expect(await isHeld(command)).toBe(false));

  test('are let go by their step and its gate', async () => {
    await must(workflow(s, 'complete'));
    expect((await s.call('Bash', { command: 'npm run deploy' })).text).toContain('write `ok.md`');
    s.repo.put({ 'ok.md': 'Yes\n' });
    expect([await isHeld('npm run deploy'), await isHeld('npm run build')]).toEqual([false, false]);
  });
});
