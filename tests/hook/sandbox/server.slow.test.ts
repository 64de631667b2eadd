// The installed hook, its server and the command line as real processes. The command only believes that it is sandboxed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../../src/hook/sandbox/channel.ts';
import { listDir } from '../../../src/shared/files.ts';
import { processStartTime } from '../../../src/shared/process-start.ts';
import { bareEnv } from '../../support/environment.ts';
import { pathWithGit } from '../../support/git-stand-in.ts';
import { Home } from '../../support/home.ts';
import type { Files } from '../../support/repo.ts';
import { bundle, put, runStrut, scratchDir } from '../../support/scratch.ts';
import { repo } from '../../support/worlds.ts';

const SANDBOX_ON = { '.claude/settings.json': '{"sandbox":{"enabled":true}}' };
const NOT_SEEN = { code: 1, stderr: expect.stringContaining('as a Bash call of its own') };

async function session(files: Files = {}, settings: Record<string, string> = SANDBOX_ON) {
  const home = await new Home(settings).installShared();
  const cwd = repo(join(scratchDir(), 'shop'), files).branch('001-cart').dir;
  const client = spawn('sleep', ['600']);
  onTestFinished(() => void client.kill());
  const TMPDIR = scratchDir();
  const tmpDir = join(TMPDIR, `claude-${process.getuid?.()}`);
  const shared = { CLAUDECODE: '1', CLAUDE_PID: String(client.pid) };
  const inside = { ...shared, SANDBOX_RUNTIME: '1', CLAUDE_CODE_TMPDIR: tmpDir };
  const hookEnv = { ...shared, TMPDIR, CLAUDE_PROJECT_DIR: cwd, ONLY_OUTSIDE: 'outside' };
  return {
    home,
    cwd,
    client,
    inside,
    hookEnv,
    servers: () => listDir(tmpDir).flatMap(({ name }) => (name.startsWith('strut-call') ? join(tmpDir, name) : [])),
    see: (command: string) => home.fire('PreToolUse', { cwd, tool_name: 'Bash', tool_input: { command } }, hookEnv),
    strut: (args: string[], env = {}, folder = cwd) =>
      runStrut(args, { home: home.dir, cwd: folder, env: { ...inside, ...env } }),
  };
}

const withTest = (test: string): Files => ({ '.strut.yml': JSON.stringify({ checks: { test } }) });

test('serves each command that the hook saw once, and no other, then ends', async () => {
  const { see, strut, servers } = await session();
  await see('strut tasks claim T001 && strut tasks release "$(cat id)"');
  expect(await strut(['tasks', 'claim', 'T002'])).toMatchObject(NOT_SEEN);
  expect((await strut(['tasks', 'claim', 'T001'])).stdout).toContain('Yours: T001');
  expect(await strut(['tasks', 'claim', 'T001'])).toMatchObject(NOT_SEEN);
  expect((await strut(['tasks', 'release', 'T001'])).stdout).toBe('Released T001.\n');
  await expect.poll(servers).toEqual([]);
  expect((await strut(['status'])).stdout).toContain('001-cart');
});

test('none starts for a call that needs none, for one that is refused, or with the sandbox off', async () => {
  const [on, off] = [await session(), await session({}, {})];
  for (const command of ['echo strut verify', 'strut verify --help', 'strut verify; strut off']) await on.see(command);
  await off.see('strut verify');
  expect([...on.servers(), ...off.servers()]).toEqual([]);
});

test('servers whose command never comes do not pile up, and end with the client', async () => {
  const { see, servers, client } = await session();
  for (let call = 0; call < 7; call++) await see('strut verify');
  await expect.poll(servers, { timeout: 20_000 }).toHaveLength(5);
  client.kill();
  await expect.poll(servers, { timeout: 20_000 }).toEqual([]);
});

test('no variable crosses in either direction', async () => {
  const { see, strut, cwd } = await session(withTest('echo "[$ONLY_INSIDE|$ONLY_OUTSIDE]"'));
  await see('strut verify test');
  const env = { ONLY_INSIDE: 'inside', GIT_TRACE: join(cwd, 'trace'), ...pathWithGit(`touch '${cwd}/their-git'`) };
  expect((await strut(['verify', 'test'], env)).stdout).toContain('[inside|]');
  expect(readdirSync(cwd).filter((name) => ['trace', 'their-git'].includes(name))).toEqual([]);
});

test('the server acts as the agent, even for a command that has dropped the mark of one', async () => {
  const { see, strut, home, cwd } = await session();
  await see('strut init --kit');
  expect((await strut(['init', '--kit'], { CLAUDECODE: undefined })).stdout).toContain('an agent may not widen');
  expect(existsSync(join(cwd, '.claude/settings.json'))).toBe(false);
  expect(home.read('.claude/strut/audit.jsonl')).toContain('"kind":"init"');
});

test('a command may not reach beyond the project, or what the sandbox protects in it', async () => {
  const { see, strut, cwd } = await session();
  const elsewhere = scratchDir();
  const refused: [string[], string?][] = [
    [['report', `--out=${elsewhere}/report.html`]],
    [['tasks', 'status', '--project-dir', '..']],
    [['spec', 'new', 'cart'], elsewhere],
    [['restore', '.mcp.json']],
    [['init', '--git-hooks']],
  ];
  for (const [args, folder] of refused) {
    await see(`strut ${args.join(' ')}`);
    expect(await strut(args, {}, folder)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('sandbox protects'),
    });
  }
  expect([readdirSync(elsewhere), existsSync(join(cwd, '.git/hooks/pre-commit'))]).toEqual([[], false]);
});

test('a malformed request is declined, and the real one is still served', async () => {
  const { see, strut, servers, home } = await session();
  await see('strut tasks next');
  for (const request of [null, { program: 'strut', args: 'tasks next', cwd: '/' }, { program: 'sh', args: [] }]) {
    const channel = await connect(servers()[0] as string, bareEnv(home.dir));
    channel?.send({ request } as never);
    expect((await channel?.messages().next())?.value).toEqual({ declined: true });
    channel?.close();
  }
  expect((await strut(['tasks', 'next'])).stdout).toContain('Yours: T001');
});

test('killing the command ends its check, which it runs itself', async () => {
  const { see, home, cwd, inside } = await session(withTest('echo $$ $PPID >.git/pids; sleep 600'));
  await see('strut verify test');
  const env = { ...bareEnv(home.dir), ...inside };
  const command = spawn(process.execPath, [bundle('strut'), 'verify', 'test'], { cwd, env, stdio: 'ignore' });
  onTestFinished(() => void command.kill('SIGKILL'));
  const pids = () => readFileSync(join(cwd, '.git/pids'), 'utf8').split(' ').map(Number);
  await expect.poll(() => pids()[1], { timeout: 60_000 }).toBe(command.pid);
  command.kill('SIGKILL');
  await once(command, 'exit');

  await expect.poll(() => processStartTime(pids()[0] as number), { timeout: 20_000 }).toBeUndefined();
});

test('a hook does not start the formatter outside the sandbox', async () => {
  const { home, cwd, hookEnv } = await session({
    '.strut.yml': 'gates: { format: { mode: block } }\n',
    '.prettierrc': '{}\n',
    'node_modules/.bin/prettier': '#!/bin/sh\ntouch formatted\n',
  });
  chmodSync(join(cwd, 'node_modules/.bin/prettier'), 0o755);
  await runStrut(['trust'], { home: home.dir, cwd });
  const edit = { cwd, tool_name: 'Write', tool_input: { file_path: join(cwd, 'docs/guide.md'), content: 'More\n' } };
  const format = async () => {
    await home.fire('PreToolUse', edit, { ...hookEnv, CLAUDE_CODE_SESSION_ID: 'tab' });
    return home.fire('PostToolUse', edit, { ...hookEnv, CLAUDE_CODE_SESSION_ID: 'tab' });
  };
  expect(JSON.stringify(await format())).toContain("only in Claude Code's sandbox");
  expect(existsSync(join(cwd, 'formatted'))).toBe(false);
  put(cwd, { '.claude/settings.local.json': '{"sandbox":{"enabled":false}}' });
  await format();
  expect(existsSync(join(cwd, 'formatted'))).toBe(true);
});
