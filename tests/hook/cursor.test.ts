// These payloads follow Cursor's documentation and its users' captures. Cursor itself is not run.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findRunningResident, stopResident } from '../../src/hook/resident/address.ts';
import { readAnswer } from '../support/hook-answer.ts';
import { type Scene, scene } from '../support/scene.ts';
import { bundle, exec, installedHome } from '../support/scratch.ts';
import { secrets } from '../support/secrets.ts';

const payloadOf = ({ dir, session }: Scene, event: string, fields: object) =>
  `\ufeff${JSON.stringify({
    conversation_id: session,
    generation_id: randomUUID(),
    hook_event_name: event,
    cursor_version: '3.11.25',
    workspace_roots: [dir],
    cwd: '',
    ...fields,
  })}`;

/** Cursor starts a person's hooks in their own folder, not in the project. */
async function send({ home }: Scene, input: string, [program, ...args] = [process.execPath, bundle('hook')]) {
  const output = await exec(program, args, { home, input });
  return { ...readAnswer(output), ...output, own: JSON.parse(output.stdout || '{}') };
}

const call = (tool_name: string, tool_input: unknown) => ({ tool_name, tool_input, tool_use_id: randomUUID() });
const fire = (here: Scene, event: string, fields: object) => send(here, payloadOf(here, event, fields));

test.each([
  ['Shell', { command: 'git reset --hard', cwd: '' }, 'danger'],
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

test('what would ask is logged as the refusal that it is, and says how the person allows it', async () => {
  const here = scene('ready');
  here.repo.put({ '.strut.yml': 'rules: [{ id: deploy, command: terraform apply, message: CI deploys., mode: ask }]' });
  const { own } = await fire(here, 'preToolUse', call('Shell', { command: 'terraform apply' }));
  expect(own.agent_message).toContain('cannot ask here, so the person allows it with `strut waive deploy');
  expect((await here.person('log')).stdout).toMatch(/deny .*terraform apply \[deploy\]/);
});
