import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { builtInGates } from '../../modules/index.ts';
import { handleHook } from '../../src/hook/handle-hook.ts';
import { readAnswer } from '../support/hook-answer.ts';
import { scene } from '../support/scene.ts';
import { bundle, exec, put } from '../support/scratch.ts';

describe('when a module throws', () => {
  const faulty = {
    id: 'faulty',
    description: '',
    on: 'every event',
    check: () => Promise.reject(new Error('disk on fire')),
  };
  const answer = async (fields) => {
    const here = scene('ready');
    const payload = JSON.stringify({ cwd: here.dir, ...fields });
    return readAnswer(await handleHook(payload, { cwd: here.dir, env: here.agentEnv }, [...builtInGates, faulty]));
  };
  const call = (tool_name) => ({
    hook_event_name: 'PreToolUse',
    tool_name,
    tool_input: { file_path: 'src/a.js', content: '' },
  });

  test('a write is refused with the cause', async () => {
    expect(await answer(call('Write'))).toMatchObject({
      decision: 'deny',
      text: expect.stringMatching(/\[faulty\].*disk on fire/),
    });
  });

  test.each([call('Read'), { hook_event_name: 'Stop' }, { hook_event_name: 'UserPromptSubmit', prompt: 'hi' }])(
    '$hook_event_name $tool_name passes',
    async (fields) => expect((await answer(fields)).decision).toBe('pass'),
  );
});

test('without git, a write is refused and the cause is given once', async () => {
  const here = scene('ready');
  const input = JSON.stringify({
    hook_event_name: 'PreToolUse',
    tool_name: 'Write',
    tool_input: { file_path: 'src/a.js' },
  });
  const answer = readAnswer(
    await exec(process.execPath, [bundle('hook')], { home: here.home, cwd: here.dir, env: { PATH: '/none' }, input }),
  );
  expect(answer.decision).toBe('deny');
  expect(answer.text.match(/git is not on PATH/g)).toHaveLength(1);
});

test('with a corrupt database the gates still judge', async () => {
  const [good, bad] = [scene('ready'), scene('main')];
  for (const { home } of [good, bad]) put(home, { '.claude/strut/strut.db': 'not a database '.repeat(500) });
  expect((await good.askWrite('src/a.js')).decision).toBe('pass');
  expect((await bad.askWrite('src/a.js')).gates).toContain('branch');
});

test('calls for different callers do not mix in one process', async () => {
  const [strict, lax] = [scene('no-test'), scene('no-test')];
  put(lax.home, { '.claude/strut/policy.yml': 'gates: { test-first: off }' });
  const answers = await Promise.all([strict, lax, strict, lax].map((here) => here.askWrite('src/a.js')));
  expect(answers.map(({ decision }) => decision)).toEqual(['deny', 'pass', 'deny', 'pass']);
});

describe('the entry point', () => {
  const send = (input) => {
    const { home, dir } = scene();
    return exec(process.execPath, [bundle('hook')], { home, cwd: dir, input });
  };
  const large = (event) =>
    JSON.stringify({ hook_event_name: event, tool_name: 'Write', tool_input: { content: 'x'.repeat(17 << 20) } });

  test.each([
    ['an empty payload', '', 2, /empty/],
    ['a cut payload', '{"hook_event_name":"PreToolUse","tool', 2, /not complete JSON/],
    ['a cut Stop', '{"hook_event_name":"Stop","last', 1, /not complete JSON/],
    ['a call past the limit', large('PreToolUse'), 2, /16 MiB/],
    ['an unknown event', '{"hook_event_name":"Someday"}', 0, /^$/],
    ['a leading BOM', '\uFEFF{"hook_event_name":"Stop"}', 0, /^$/],
  ])('answers %s', async (_, input, code, message) => {
    expect(await send(input)).toMatchObject({ code, stdout: '', stderr: expect.stringMatching(message) });
  });
});

test('every decision is logged, without file contents', async () => {
  const here = scene('main');
  await here.askWrite('src/a.js', 'private words');
  await here.askWrite('README.md', 'private words');
  const { stdout } = await here.strut('log', '--json');
  expect(stdout).toMatch(/"deny".*"pass"/s);
  expect(stdout).toContain(join(here.dir, 'src/a.js'));
  expect(stdout).not.toContain('private words');
});
