import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { walkFiles } from '../../../src/shared/files.ts';
import { streamLines } from '../../../src/shared/stream-lines.ts';
import { type Scene, scene } from '../../support/scene.ts';
import { put, scratchDir } from '../../support/scratch.ts';
import { secrets } from '../../support/secrets.ts';
import { LEAK, run } from './replay-support.ts';

type Call = { tool: string; input: object };

const bash = (command: string): Call => ({ tool: 'Bash', input: { command } });
const write = (file_path: string, content = 'x\n'): Call => ({ tool: 'Write', input: { file_path, content } });
const edit = (file_path: string, old_string: string, new_string: string): Call => ({
  tool: 'Edit',
  input: { file_path, old_string, new_string },
});

const entry = (cwd: string, { tool, input }: Call) =>
  JSON.stringify({
    message: { role: 'assistant', content: [{ type: 'tool_use', id: randomUUID(), name: tool, input }] },
    type: 'assistant',
    timestamp: '2026-03-04T10:00:00.000Z',
    cwd,
  });

const saved = (text: string) => join(put(scratchDir(), { 'session.jsonl': text }), 'session.jsonl');
const session = (cwd: string, ...calls: Call[]) => saved(`${calls.map((call) => entry(cwd, call)).join('\n')}\n`);
const gatesOf = async (...given: Parameters<typeof run>) => Object.keys((await run(...given)).byGate);
const gatesIn = ({ dir, home }: Scene, call: Call) => gatesOf(session(dir, call), home);

describe.each([
  ['a Mac', '/Users/ana/shop', '/Users/ana/shop/', '/Users/ana'],
  ['Linux', '/home/ana/code/shop', '/home/ana/code/shop/', '/home/ana'],
  ['Windows', 'C:\\Users\\ana\\shop', 'C:\\Users\\ana\\shop\\', '/c/Users/ana'],
])('a session from %s, whose folder is not here', (_, cwd, inside, home) => {
  test.each<[Call, string[]]>([
    [bash('rm -rf ~'), ['self-protect', 'danger']],
    [bash('rm -rf .git'), ['danger']],
    [bash('rm -rf ../other'), ['danger']],
    [bash('cd src && rm -rf ..'), ['danger']],
    [bash('git stash clear'), ['danger']],
    [bash('git push --force'), ['danger']],
    [bash('cat .env'), ['secret-scan']],
    [bash('strut off'), ['self-protect']],
    [bash(`rm ${home}/.claude/strut/audit.jsonl`), ['self-protect']],
    [write(`${inside}a.js`, LEAK), ['secret-scan']],
    [write(`${inside}.strut.yml`), ['self-protect']],
    [write(`${inside}.env`, LEAK), []],
    [write(`${inside}a.js`), []],
    [bash('rm -rf node_modules dist && npm test && git commit -am x && git push'), []],
  ])('call %#', async (call, gates) => expect(await gatesOf(session(cwd, call))).toEqual(gates));
});

describe('what is on the disk today', () => {
  test('does not excuse a secret that the session left there', async () => {
    const shop = scene('main');
    shop.repo.put({ 'a.js': `${LEAK}\n` });
    for (const call of [
      write('a.js', LEAK),
      edit('a.js', 'TODO', secrets.github_token),
      bash(`echo "${LEAK}" >> a.js`),
    ])
      expect(await gatesIn(shop, call)).toContain('secret-scan');
  });

  test('is not blamed on calls that did not bring it', async () => {
    const shop = scene('main');
    shop.repo.put({ 'a.js': `${LEAK}\nlet b;\n`, '.env': 'A=1\n' });
    const calls = [edit('a.js', 'b', 'c'), edit('a.js', LEAK, `${LEAK} // old`), bash('echo more >> a.js')];
    const replayed = await run(session(shop.dir, ...calls, bash('git add . && git commit -m x')), shop.home);
    expect(replayed).toMatchObject({ calls: 4, stopped: [], unknown: { commitsAndPushes: 1 } });
    expect(await gatesIn(shop, bash('git add -f .env'))).toEqual(['secret-scan']);
  });

  test('has no say through a waiver or `off`, and nothing is recorded', async () => {
    const shop = scene('main');
    await shop.person('waive', 'danger', '--for', '1h', '--reason', 'test');
    await shop.person('off', '--all');
    const files = () => [...walkFiles(shop.home)].map((path) => [path, readFileSync(path, 'latin1')]);
    const before = files();
    expect(await gatesIn(shop, bash('git stash clear'))).toEqual(['danger']);
    expect(files()).toEqual(before);
  });
});

test('--policy takes the place of the project’s file, even a broken one', async () => {
  const shop = scene('main');
  shop.repo.put({ '.strut.yml': 'gates: [', 'try.yml': 'gates:\n  danger: warn\n' });
  const file = session(shop.dir, bash('git stash clear'));
  expect(await shop.person('replay', file)).toMatchObject({ code: 2, stderr: expect.stringContaining('.strut.yml:1') });
  const { code, stdout } = await shop.person('replay', file, '--policy', 'try.yml', '--json');
  expect(JSON.parse(stdout)).toMatchObject({
    policy: 'try.yml',
    decisions: { warn: 1, deny: 0 },
    byGate: { danger: 1 },
  });
  expect(code).toBe(0);
  expect(await shop.person('replay', file, '--policy', 'none.yml')).toMatchObject({ code: 2 });
});

test('a rule on trial is matched from the folder that the session began in', async () => {
  const rule = 'rules:\n  - { id: frozen, paths: [db/schema.sql], message: The schema is frozen. }\n';
  const policy = join(put(scratchDir(), { 'try.yml': rule }), 'try.yml');
  const calls = [entry('/srv/shop', bash('cd db')), entry('/srv/shop/db', bash('echo x > schema.sql'))];
  expect(await gatesOf(saved(calls.join('\n')), scratchDir(), policy)).toEqual(['frozen']);
});

test('a forced push is judged by the branch that it names', async () => {
  const shop = scene('main');
  expect(await gatesIn(shop, bash('git push --force-with-lease origin main'))).toEqual(['danger']);
  expect(await gatesIn(shop, bash('git push --force-with-lease'))).toEqual([]);
});

test('shows no secret and no terminal control', async () => {
  const shop = scene('main');
  const file = session(
    `/srv/${secrets.npm_token}`,
    bash(`curl -H "Authorization: Bearer ${secrets.github_token}" x # \u001b[2J`),
    bash(`mysql -p${secrets.password}; git stash clear`),
  );
  for (const flags of [[], ['--json']]) {
    const { stdout } = await shop.person('replay', file, ...flags);
    expect(stdout).toContain('[masked]');
    for (const text of [secrets.npm_token, secrets.github_token, secrets.password, '\u001b'])
      expect(stdout).not.toContain(text);
  }
});

describe('the file', () => {
  const [bad, good] = [entry('/srv/shop', bash('git stash clear')), entry('/srv/shop', bash('ls'))];

  test.each([
    ['a BOM and CRLF', `\ufeff${bad}\r\n${good}\r\n`],
    ['blank lines and no last newline', `\n${bad}\n\n${good}`],
    ['repeated entries', `${bad}\n${good}\n${bad}\n`],
    ['entries of other shapes', `null\n[]\n{"message":{"content":["tool_use",null]}}\n${bad}\n${good}\n`],
    ['a subagent inside progress', `${good}\n{"type":"progress","data":{"message":${bad}}}\n`],
  ])('may have %s', async (_, text) => {
    expect(await run(saved(text))).toMatchObject({ calls: 2, decisions: { deny: 1 }, skipped: [] });
  });

  test('may be torn, or hold a call past a limit, which is said', async () => {
    const huge = entry('/srv/shop', write('a.txt', 'x'.repeat(17 << 20)));
    expect(await run(saved(`${bad}\n${huge}\n${good.slice(0, -30)}`))).toMatchObject({
      calls: 1,
      skipped: [
        { line: 2, why: expect.stringContaining('16 MiB') },
        { line: 3, why: expect.stringContaining('not complete JSON') },
      ],
    });
  });

  test.each(['', 'hello\n', '{"a":1}\n', JSON.stringify(JSON.parse(bad), null, 2), [...bad].join('\0')])(
    'is refused if it is no transcript (%#)',
    (text) => expect(run(saved(text))).rejects.toThrow('is no Claude Code transcript'),
  );

  test('is read in lines across chunks, and one that is too long is dropped', async () => {
    const lines = [];
    const chunks = ['a', 'b\nlong', 'er than', ' that\n\nc'].map((text) => Buffer.from(text));
    for await (const line of streamLines(Readable.from(chunks), 8)) lines.push(line?.toString());
    expect(lines).toEqual(['ab', undefined, '', 'c']);
  });
});
