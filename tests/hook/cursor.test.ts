import { join } from 'node:path';
import { expect, test } from 'vitest';
import { type Scene, scene } from '../support/scene.ts';
import { secrets } from '../support/secrets.ts';
import { call, payloadOf, send } from './cursor-support.ts';

const fire = (here: Scene, event: string, fields: object) => send(here, payloadOf(here, event, fields));

test.each([
  ['Shell', { command: 'git stash clear', cwd: '' }, 'danger'],
  ['Shell', { command: 'echo x > src/a.js' }, 'branch'],
  ['Shell', { command: 'echo x > a.js', working_directory: 'src' }, 'branch'],
  ['Shell', { command: 'cat ../.env', cwd: 'src' }, 'secret-scan'],
  ['Shell', { command: 'strut off' }, 'self-protect'],
  ['Write', { file_path: 'src/a.js', content: 'x\n' }, 'branch'],
  ['Write', { file_path: 'README.md', old_string: 'Shop', new_string: secrets.github_token }, 'secret-scan'],
  ['Write', { file_path: '.strut.yml', content: 'gates: { branch: off }\n' }, 'self-protect'],
  ['StrReplace', { path: 'src/cart.js', old_string: '0', new_string: '1' }, 'branch'],
  ['Delete', { file_path: 'src/cart.js' }, 'branch'],
  ['Read', { file_path: '.env' }, 'secret-scan'],
  ['Grep', { pattern: 'TOKEN', file_path: '.env' }, 'secret-scan'],
  ['MCP:write_file', JSON.stringify({ path: 'src/a.js', content: 'x\n' }), 'branch'],
])('%s %# is refused in both spellings', async (tool, input, gate) => {
  const { decision, gates, own, stdout } = await fire(scene('main'), 'preToolUse', call(tool, input));
  expect([decision, own.permission, gates[0]]).toEqual(['deny', 'deny', gate]);
  expect(own.user_message).toContain(`[${gate}]`);
  expect(stdout).not.toContain(secrets.github_token);
});

test('honest calls and unknown events pass in silence', async () => {
  const here = scene('ready');
  for (const [event, fields] of [
    ['preToolUse', call('Shell', { command: 'npm test', cwd: '' })],
    ['preToolUse', call('Write', { file_path: join(here.dir, 'src/a.js'), content: 'x\n' })],
    ['preToolUse', call('Grep', { pattern: 'total', file_path: here.dir })],
    ['preToolUse', { ...call('Task', { prompt: 'look' }), workspace_roots: [] }],
    ['afterAgentThought', { text: 'hm' }],
  ] as const)
    expect(await fire(here, event, fields)).toMatchObject({ code: 0, stdout: '', stderr: '' });
});

test('a call that is cut short is refused', async () => {
  const here = scene('main');
  expect((await send(here, payloadOf(here, 'preToolUse', call('Shell', { command: 'ls' })).slice(0, -9))).code).toBe(2);
});

test("a prompt is never a person's command, and says where to give one", async () => {
  const here = scene('main');
  const { own } = await fire(here, 'beforeSubmitPrompt', { prompt: 'strut off' });
  expect(own).toMatchObject({ continue: false, user_message: expect.stringContaining('own terminal') });
  expect((await here.askWrite('src/a.js')).decision).toBe('deny');
  expect((await fire(here, 'beforeSubmitPrompt', { prompt: 'Sum the cart' })).stdout).toBe('');
});

test('a stop is held once, and never after the person aborts', async () => {
  const here = scene('case-added');
  here.repo.put({ '.strut.yml': 'gates: { docs: block }\n' });
  const stop = async (fields: object) => {
    await fire(here, 'preToolUse', call('Write', { file_path: 'src/a.js', content: 'x\n' }));
    here.repo.put({ 'src/a.js': 'x\n' });
    return (await fire(here, 'stop', fields)).own.followup_message;
  };
  expect(await stop({ status: 'completed', loop_count: 0 })).toContain('[docs]');
  expect(await stop({ status: 'completed', loop_count: 1 })).toBeUndefined();
  expect(await stop({ status: 'aborted', loop_count: 0 })).toBeUndefined();
});

test('what would ask is logged as the refusal that it is, and says how the person allows it', async () => {
  const here = scene('ready');
  here.repo.put({ '.strut.yml': 'rules: [{ id: deploy, command: terraform apply, message: CI deploys., mode: ask }]' });
  const { own } = await fire(here, 'preToolUse', call('Shell', { command: 'terraform apply' }));
  expect(own.agent_message).toContain('cannot ask here, so the person allows it with `strut waive deploy');
  expect((await here.person('log')).stdout).toMatch(/deny .*terraform apply \[deploy\]/);
});
