import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { addressPath, findRunningResident, formatAddress, stopResident } from '../../../src/hook/resident/address.ts';
import { startLockPath } from '../../../src/hook/resident/start.ts';
import { processStartTime } from '../../../src/shared/process-start.ts';
import { pathWithGit } from '../../support/git-stand-in.ts';
import { fireInstalled } from '../../support/installed-hooks.ts';
import { scene } from '../../support/scene.ts';
import { exec, installedHome, put } from '../../support/scratch.ts';
import { secrets } from '../../support/secrets.ts';

const PATIENT = { timeout: 20_000, interval: 20 };

/** An install whose resident is running. */
async function warmScene(world) {
  const here = scene(world, await installedHome());
  const dir = join(here.home, '.claude/strut');
  const fire = (fields, env = {}, at = here) =>
    fireInstalled(here.home, { session_id: here.session, cwd: at.dir, ...fields }, { ...here.agentEnv, ...env });
  const write = (content = 'a\n', env = {}, at = here) =>
    fire(
      {
        hook_event_name: 'PreToolUse',
        tool_name: 'Write',
        tool_use_id: randomUUID(),
        tool_input: { file_path: 'src/a.js', content },
      },
      env,
      at,
    );
  const resident = () => findRunningResident(dir);
  // Frozen before it has cleared the mark of its start, it would keep the next from starting for a while.
  const warmed = () => expect.poll(() => resident() && !existsSync(startLockPath(dir)), PATIENT).toBe(true);
  onTestFinished(() => stopResident(dir));
  await fire({ hook_event_name: 'SessionStart', source: 'startup' });
  await warmed();
  return { here, dir, fire, write, resident, warmed };
}

test.each(['ready', 'case-added', 'spec-kit', 'monorepo'])(
  'in %s, the usual call starts no git process',
  async (world) => {
    const { here, dir, fire, write } = await warmScene(world);
    const log = join(here.home, 'git-calls');
    const env = pathWithGit(`echo "$*" >> ${log}`);
    await write('a\n', env);
    // Its records follow the reply, and the log's comes last.
    await expect.poll(() => readFileSync(join(dir, 'audit.jsonl'), 'utf8'), PATIENT).toContain('src/a.js');
    rmSync(log);
    here.repo.put({ 'src/other.js': 'edited\n' });
    expect((await write('b\n', env)).decision).toBe('pass');
    const run = (command) =>
      fire(
        { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_use_id: randomUUID(), tool_input: { command } },
        env,
      );
    for (const command of ['git status | head', 'npm test']) expect((await run(command)).decision).toBe('pass');
    expect(existsSync(log) && readFileSync(log, 'utf8')).toBe(false);
  },
);

test.each([1000, 65_000, 66_000, 5 << 20])('a payload of about %i bytes arrives whole', async (size) => {
  const { write } = await warmScene('ready');
  const content = 'é\\ "%s"\n'.repeat(size / 13);
  expect((await write(content)).decision).toBe('pass');
  expect((await write(`${content}${secrets.github_token}`)).gates).toEqual(['secret-scan']);
});

test('a payload past the limit is refused', async () => {
  expect(await (await warmScene('ready')).write('x'.repeat(17 << 20))).toMatchObject({
    decision: 'deny',
    text: expect.stringMatching(/16 MiB/),
  });
});

test('one slow repository holds up no other tab', async () => {
  const { here, write } = await warmScene('main');
  const [entered, release] = [join(here.home, 'entered'), join(here.home, 'release')];
  const slow = write('a\n', pathWithGit(`: > ${entered}; until [ -e ${release} ]; do sleep 0.05; done`));
  await expect.poll(() => existsSync(entered), PATIENT).toBe(true);
  expect((await write('a\n', {}, scene('ready'))).decision).toBe('pass');
  writeFileSync(release, '');
  expect((await slow).gates).toContain('branch');
});

describe('strangers', () => {
  test('one on a stale port hears only the old token, and its answer counts for nothing', async () => {
    const { dir, write, resident } = await warmScene('main');
    const address = resident();
    stopResident(dir);
    let heard = '';
    const stranger = createServer((socket) => {
      socket
        .on('error', () => {})
        .on('data', (data) => {
          heard += data;
        });
      socket.write(`${address.clientToken}\n0 0\n`);
    }).listen(0, '127.0.0.1');
    onTestFinished(() => void stranger.close());
    await once(stranger, 'listening');
    writeFileSync(addressPath(dir), formatAddress({ ...address, port: stranger.address().port }));
    expect((await write()).gates).toContain('branch');
    expect(heard).toBe(`${address.clientToken}\n`);
  });

  test('a caller without the token is told nothing, and only the user can read it', async () => {
    const { dir, resident } = await warmScene('main');
    expect(await text(connect(resident().port, '127.0.0.1').end(`${'0'.repeat(32)}\n`))).toBe('');
    expect(statSync(addressPath(dir)).mode & 0o777).toBe(0o600);
  });
});

describe('the resident', () => {
  const ended = (pid) => expect.poll(() => processStartTime(pid), PATIENT).toBeUndefined();

  test('is shown by status, replaced by an install, and stopped by uninstall', async () => {
    const { here, write, resident, warmed } = await warmScene('ready');
    const first = resident().pid;
    expect((await here.person('status')).stdout).toContain(`running (pid ${first})`);
    await here.person('install');
    await ended(first);
    await write();
    await warmed();
    const second = resident().pid;
    await here.person('uninstall');
    await ended(second);
  });

  test.each([
    ['frozen', ({ pid }) => process.kill(pid, 'SIGSTOP')],
    ['outdated', (address, dir) => writeFileSync(addressPath(dir), formatAddress({ ...address, runtime: 'older' }))],
  ])('when %s, is passed over and replaced', async (_, spoil) => {
    const { dir, write, resident } = await warmScene('main');
    const old = resident();
    spoil(old, dir);
    expect((await write()).gates).toContain('branch');
    await ended(old.pid);
    await expect.poll(() => resident()?.runtime, PATIENT).toBe(old.runtime);
  });

  test('when replaced while healthy, still answers and records the call it holds', async () => {
    const { here, dir, fire, write, resident } = await warmScene('ready');
    const old = resident();
    const [held, released] = [join(here.home, 'held'), join(here.home, 'released')];
    const env = pathWithGit(`touch ${held}; until [ -e ${released} ]; do sleep 0.05; done`);
    onTestFinished(() => writeFileSync(released, ''));
    // A large call cannot fall back to the cold hook.
    const call = write('a\n'.repeat(100_000), env);
    await expect.poll(() => existsSync(held), PATIENT).toBe(true);
    writeFileSync(addressPath(dir), formatAddress({ ...old, runtime: 'older' }));
    await fire({ hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command: 'ls' } });
    await expect.poll(() => resident()?.runtime, PATIENT).toBe(old.runtime);
    writeFileSync(released, '');
    expect((await call).decision).toBe('pass');
    await ended(old.pid);
    expect(readFileSync(join(dir, 'audit.jsonl'), 'utf8')).toContain('src/a.js');
  });

  test.each(['{ enabled: false }', '{ idle_minutes: 0.001 }'])('exits with the policy %s', async (setting) => {
    const { dir, resident } = await warmScene('ready');
    const { pid } = resident();
    put(dir, { 'policy.yml': `resident: ${setting}` });
    await ended(pid);
  });

  test("hands back a large call that a project's policy keeps cold", async () => {
    const { here, write } = await warmScene('ready');
    here.repo.put({ '.strut.yml': 'resident: { enabled: false }' });
    expect((await write(`${'a\n'.repeat(100_000)}${secrets.github_token}`)).gates).toEqual(['secret-scan']);
  });

  test("never lends its environment to the project's commands", async () => {
    const { here, fire } = await warmScene('ready');
    here.repo.put({
      '.strut.yml': 'gates: { format: block }\n',
      '.prettierrc': '{}',
      'node_modules/.bin/prettier': '#!/bin/sh\necho "$OWN" > ../seen\n',
    });
    chmodSync(join(here.dir, 'node_modules/.bin/prettier'), 0o755);
    await here.person('trust');
    const call = { tool_name: 'Write', tool_input: { file_path: join(here.dir, 'src/util.js'), content: 'a\n' } };
    await fire({ hook_event_name: 'PreToolUse', ...call });
    await fire({ hook_event_name: 'PostToolUse', ...call }, { OWN: "the caller's" });
    expect(readFileSync(join(here.dir, '../seen'), 'utf8')).toBe("the caller's\n");
  });
});

test('while the resident is killed and frozen at random, no violation passes and each is logged once', async () => {
  const calls = Number(process.env.CHAOS_CALLS ?? 20);
  const { here, write, resident } = await warmScene('main');
  const signals = fc.sample(fc.tuple(fc.constantFrom('SIGKILL', 'SIGSTOP', 'SIGCONT'), fc.nat(600)), {
    seed: 3,
    numRuns: 10_000,
  });
  const answers = [];
  const signalled = new Set();
  const isDone = () => answers.length >= calls && signalled.size > 1;
  const chaos = (async () => {
    for (const [signal, pause] of signals) {
      if (isDone()) return;
      const pid = resident()?.pid;
      if (pid && (await exec('kill', [`-${signal.slice(3)}`, String(pid)], here)).code === 0) signalled.add(pid);
      await sleep(pause);
    }
  })();
  const caller = async () => {
    for (let count = 0; !isDone(); count++) answers.push(await write('a\n'.repeat(count % 10 ? 1 : 100_000)));
  };
  await Promise.all([chaos, caller(), caller(), caller(), caller()]);
  for (const pid of signalled) if (processStartTime(pid)) process.kill(pid, 'SIGKILL');

  expect(signalled.size).toBeGreaterThan(1);
  expect(answers.filter(({ decision }) => decision !== 'deny')).toEqual([]);
  expect(answers.filter(({ text }) => !/\[branch\]|make the same call again/.test(text))).toEqual([]);
  const logged = JSON.parse((await here.person('log', '--json', '-n', '100000')).stdout).filter(
    ({ decision }) => decision === 'deny',
  );
  expect(logged.length).toBeLessThanOrEqual(answers.length);
  expect((await here.person('log', '--verify')).code).toBe(0);
}, 900_000);
