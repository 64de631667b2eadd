import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readAnswer } from '../support/hook-answer.ts';
import { started } from '../support/running-workflow.ts';
import { scene } from '../support/scene.ts';
import { bundle, exec, put } from '../support/scratch.ts';

const FILES = {
  'package.json': '{ "name": "strut" }',
  '.claude/settings.json': '{}',
  'workflows/easy.yml': 'name: easy\nsteps:\n  - id: done\n',
  'workflows/etl.yml': 'apiVersion: argoproj.io/v1alpha1\n',
};

test.each([
  ['node dist/hook.js < payload.json', 'deny'],
  ['npx tsx src/bin/hook.ts', 'deny'],
  ['bash install.sh --uninstall', 'deny'],
  ['node dist/strut.js off', 'deny'],
  ['bash install.sh --dev && npm test', 'pass'],
  ['node dist/strut.js status', 'pass'],
  ['node --check dist/hook.js', 'pass'],
  ['npx biome check src/bin/hook.ts src/bin/strut.ts', 'pass'],
  ['npx vitest run -t "strut approve"', 'pass'],
  ["python3 - <<'E'\nopen('README.md', 'a').write('Type `strut off`. See `~/.claude/strut`.')\nE", 'pass'],
  ['rm -rf .claude', 'ask'],
  ['mv workflows old', 'ask'],
  ['rm workflows/easy.yml', 'ask'],
  ["printf 'name: etl\\nsteps: []\\n' > workflows/etl.yml", 'ask'],
  ['rm workflows/etl.yml', 'pass'],
])('in a checkout of strut, %j: %s', async (command, decision) => {
  const here = scene('ready');
  here.repo.put(FILES);
  const answer = await here.call('Bash', { command });
  expect([answer.decision, answer.gates[0]]).toEqual([decision, decision === 'pass' ? undefined : 'self-protect']);
});

test.each([
  ['tmux send-keys -t 0 1 Enter', 'ask'],
  ['tmux new -d -s app \\; send Enter', 'ask'],
  ['screen -X stuff 1', 'ask'],
  ['xdotool key Return', 'ask'],
  ['tmux capture-pane -p', 'pass'],
  ["tmux new-session -d 'npm run dev'", 'pass'],
  ['grep -rn send-keys docs', 'pass'],
])('during a run that a person approves, %j: %s', async (command, decision) => {
  const here = await started(scene('ready'), [{ id: 'look', completion: { require_approval: ['README.md'] } }]);
  const answer = await here.call('Bash', { command });
  expect([answer.decision, answer.gates]).toEqual([decision, decision === 'pass' ? [] : ['self-protect']]);
});

test('settings that are a link are guarded where they really are', async () => {
  const here = scene();
  put(here.home, { 'dotfiles/claude.json': '{}' });
  mkdirSync(join(here.home, '.claude'));
  symlinkSync(join(here.home, 'dotfiles/claude.json'), join(here.home, '.claude/settings.json'));
  expect((await here.askWrite(join(here.home, 'dotfiles/claude.json'), '{}')).decision).toBe('ask');
});

test('it works without git', async () => {
  const { home, dir } = scene('ready');
  const input = JSON.stringify({
    hook_event_name: 'PreToolUse',
    tool_name: 'Bash',
    tool_input: { command: 'strut off' },
  });
  const exit = await exec(process.execPath, [bundle('hook')], { home, cwd: dir, env: { PATH: '/none' }, input });
  expect(readAnswer(exit).text).toContain('[self-protect] Only a person');
});
