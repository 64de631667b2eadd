import { describe, expect, test } from 'vitest';
import { scene } from '../support/scene.ts';
import { bundle, exec, scratchDir } from '../support/scratch.ts';
import { secrets } from '../support/secrets.ts';
import { Relay, toolCall, WAYS } from './relay.ts';

const { dir } = scene('main');
const INPUT = { file_path: `${dir}/src/cart.js`, content: 'x\n' };
const violation = (more = {}) => toolCall(dir, 'Write', INPUT, more);
const NOT_TEXT = [7, true, ['a'], { a: 'b' }];
const INTERNALS = /\n\s+at |TypeError|ERR_|undefined|argument '/;

/** Only the parsing of the fields is tested with such a payload, not how its bytes are read. */
const VALID_JSON = { mayRunInProcess: true };

const UNREADABLE = {
  empty: '',
  blank: ' \n',
  'cut short': violation().slice(0, -9),
  'cut at the start': '{"session_id":"a',
  'no JSON': 'hello',
  null: 'null',
  'a list': '[]',
  'a string': '"PreToolUse"',
  'UTF-16': Buffer.from(`\ufeff{}`, 'utf16le'),
  binary: Buffer.from([0xff, 0, 0xfe, 0, 0, 1]),
  'large, with NUL bytes': `{"a":"${'a\0'.repeat(100_000)}`,
  'an event that is no text': violation({ hook_event_name: 7 }),
};

describe.each(WAYS)('%s', (way) => {
  const relay = new Relay(way);

  async function expectRefused(payload, cause = /./, how = {}) {
    const { decision, text } = await relay.send(payload, how);
    expect([decision, text], `${payload}`.slice(0, 300)).toEqual(['deny', expect.stringMatching(cause)]);
    expect(text).not.toMatch(INTERNALS);
  }

  test.each(Object.keys(UNREADABLE))('a payload that is %s stops a tool, but no prompt and no Stop', async (kind) => {
    await expectRefused(UNREADABLE[kind], /payload/);
    for (const event of ['UserPromptSubmit', 'Stop']) {
      const { decision, text } = await relay.send(UNREADABLE[kind], { event });
      expect([decision, text]).toEqual(['error', expect.stringMatching(/payload/)]);
    }
  });

  test('an unknown event, tool or field passes in silence', async () => {
    const unknown = [
      violation({ hook_event_name: 'Later' }),
      toolCall(dir, 'Later', 7),
      toolCall(dir, 'constructor', {}),
    ];
    for (const payload of [...unknown, toolCall(dir, 'Bash', { command: '', later: [1] }, { later: {} })]) {
      expect(await relay.send(payload)).toMatchObject({ decision: 'pass', text: '' });
    }
  });

  test.each(['session_id', 'cwd', 'tool_name', 'tool_input', 'tool_use_id', 'agent_type'])(
    'a violation is refused whatever %s holds',
    async (field) => {
      for (const value of [null, 7, ['a'], '', '../\0']) {
        if (field !== 'tool_name' || value !== '../\0')
          await expectRefused(violation({ [field]: value }), /./, VALID_JSON);
      }
    },
  );

  test.each([
    ['Write', INPUT, 'file_path'],
    ['Write', { file_path: 'a.md' }, 'content'],
    ['Edit', { file_path: 'a.md', old_string: 'a' }, 'new_string'],
    ['Bash', {}, 'command'],
  ])('%s %j with a %s that is no text is refused', async (tool, input, field) => {
    for (const value of NOT_TEXT)
      await expectRefused(toolCall(dir, tool, { ...input, [field]: value }), /payload/, VALID_JSON);
  });

  test('a NUL in a command or a path hides nothing', async () => {
    await expectRefused(toolCall(dir, 'Bash', { command: 'git res\0et --hard' }), /NUL/);
    await expectRefused(toolCall(dir, 'Write', { ...INPUT, file_path: 'src/a.js\0.md' }), /NUL/);
    await expectRefused(violation().replace('x', '\0'));
  });

  test('bytes that are not UTF-8, a NUL in content and a byte-order mark hide no secret', async () => {
    const payload = toolCall(dir, 'Write', { file_path: 'a.md', content: `\0\xff\xfe ${secrets.github_token}` });
    await expectRefused(Buffer.from(`\xef\xbb\xbf${payload}`, 'latin1'), /secret-scan/);
  });

  test('a session whose folder was deleted goes on, and is still judged', async () => {
    const script = 'cd "$1" && rmdir "$1" && exec "$2" PreToolUse';
    for (const [tool, expected] of [
      ['Read', /^$/],
      ['Write', /\[branch\]/],
    ]) {
      const gone = scratchDir();
      const launch = { home: relay.home, input: toolCall(gone, tool, INPUT) };
      const exit = await exec('bash', ['-c', script, 'bash', gone, `${relay.dir}/hook`], launch);
      expect(exit).toMatchObject({ code: 0, stdout: expect.stringMatching(expected) });
    }
  });

  test.runIf(way === 'cold')('a whole payload is judged though standard input stays open', async () => {
    expect((await relay.send(violation(), { keepOpen: true })).gates).toContain('branch');
  });

  test.runIf(way === 'resident')('a caller that never ends its payload is refused, and holds up no other', async () => {
    const open = relay.send(violation({ padding: 'a'.repeat(100_000) }).slice(0, -2), { keepOpen: true });
    expect((await relay.send(violation())).gates).toContain('branch');
    expect((await open).decision).toBe('deny');
  });
});

test('a person in a deleted folder can still switch strut off', async () => {
  const script = 'rmdir "$PWD" && exec "$@" off --all';
  const launch = { home: scratchDir(), cwd: scratchDir() };
  const exit = await exec('bash', ['-c', script, 'bash', process.execPath, bundle('strut')], launch);
  expect(exit).toMatchObject({ code: 0, stderr: '' });
});
