import { spawn } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listDir } from '../../../../src/shared/files.ts';
import { describeOnMinio, lossyProxy, unusedEndpoint } from '../../../support/minio.ts';
import { exec, runStrut } from '../../../support/scratch.ts';
import { twoMachines } from './machine.ts';

const policy = (seconds) => ({
  '.strut.yml': `fleet: { lease_seconds: ${seconds} }
gates: { branch: off, spec-gate: off, test-first: off, remote-tracking: off }`,
});
const soon = (check) => vi.waitFor(check, { timeout: 60_000, interval: 300 });
const renewers = ({ home }) => listDir(join(home, '.claude/strut/keepers'));
const claimsOf = async (machine) => JSON.parse((await machine.fleet(['status', '--json'])).stdout).claims;
const start = async (machine) => JSON.stringify(await machine.fire('SessionStart', { source: 'startup' }));

/** Gives the machine's session a process that can die. Its lease renewer ends with it. */
function openTab(machine) {
  const client = spawn('sleep', ['600'], { stdio: 'ignore' });
  machine.env.CLAUDE_PID = String(client.pid);
  onTestFinished(async () => {
    client.kill('SIGKILL');
    await soon(() => expect(renewers(machine)).toEqual([]));
  });
  return client;
}

test('with S3 down a tab is told why, and gets no task', async () => {
  const [ann] = twoMachines(await unusedEndpoint());
  const told = await start(ann);
  expect(told).toContain('ECONNREFUSED');
  expect(told).not.toContain('Your task');
  expect(await ann.strut('tasks', 'claim', 'T001')).toMatchObject({ code: 1, stdout: '' });
});

test("no hook follows a cloned policy's endpoint", async () => {
  const endpoint = await lossyProxy('', () => expect.unreachable());
  const [ann] = twoMachines(endpoint, { '.strut.yml': `fleet: { bucket: fleet, endpoint: "${endpoint}" }` });
  Object.assign(ann.env, { STRUT_S3_BUCKET: '', AWS_ENDPOINT_URL: '' });
  expect(await start(ann)).toContain('strut trust');
});

describeOnMinio('tabs in a fleet', (minio) => {
  test('machines get different tasks, and one that is done is not handed out again', async () => {
    const [ann, bob] = twoMachines(minio.endpoint);
    for (const machine of [ann, bob]) openTab(machine);
    expect(await start(ann)).toContain('Your task is T001');
    expect(await start(bob)).toMatch(/Your task is T002.*Other sessions hold T001/);
    expect(await bob.fleet(['claim', 'T001'])).toMatchObject({ code: 1 });
    expect(await ann.strut('fleet', 'claim', 'T001')).toMatchObject({ code: 0 });

    await ann.strut('tasks', 'done');
    await ann.strut('tasks', 'done', 'T003');
    await bob.fire('SessionEnd', { reason: 'other' });
    expect((await claimsOf(bob)).map(({ task, state }) => `${task} ${state}`)).toEqual(['T001 done', 'T003 done']);
    expect((await bob.strut('tasks', 'next')).stdout).toContain('T002');
    expect(await bob.strut('tasks', 'claim', 'T001')).toMatchObject({ code: 0 });
  });

  test('a lease is kept while its tab lives, and released when it dies', async () => {
    const [ann, bob] = twoMachines(minio.endpoint, policy(6));
    const client = openTab(ann);
    await start(ann);
    await sleep(8000);
    await soon(async () => expect(await claimsOf(bob)).toMatchObject([{ task: 'T001', state: 'held' }]));
    await soon(async () => expect((await ann.askWrite('src/a.js')).decision).toBe('pass'));
    client.kill('SIGKILL');
    await soon(async () => expect(await claimsOf(bob)).toEqual([]));
  });

  test('a tab that is cut off is stopped, and learns that it lost its task', async () => {
    let isCutOff = false;
    const [ann, bob] = twoMachines(minio.endpoint, policy(2));
    ann.env.AWS_ENDPOINT_URL = await lossyProxy(minio.endpoint, () => (isCutOff ? 'request' : undefined));
    bob.repo.put(policy(600));
    openTab(ann);
    await start(ann);
    isCutOff = true;
    await soon(async () => expect(await bob.fleet(['claim', 'T001'])).toMatchObject({ code: 0 }));
    const refusal = async () => JSON.stringify(await ann.askWrite('src/a.js'));
    expect(await refusal()).toMatch(/deny.*lease on T001 has run out/);
    isCutOff = false;
    await soon(async () => expect(await refusal()).toMatch(/deny.*another machine holds it/));
    expect((await ann.person('log')).stdout).toMatch(/lost T001 for ann.*held by bob/);
    ann.repo.put(policy(600));
    expect((await ann.strut('tasks', 'next')).stdout).toContain('T002');
    expect((await ann.askWrite('src/a.js')).decision).toBe('pass');
  });

  test("an installed strut keeps a lease, until strut's folder is gone", async () => {
    const [ann] = twoMachines(minio.endpoint);
    openTab(ann);
    await runStrut(['install'], { home: ann.home });
    const launch = { home: ann.home, cwd: ann.dir, env: ann.agentEnv };
    expect((await exec(join(ann.home, '.local/bin/strut'), ['tasks', 'next'], launch)).stdout).toContain('T001');
    const [{ session: tab }] = await claimsOf(ann);
    const running = async () => (await exec('ps', ['-Aww', '-o', 'args='], launch)).stdout;
    await soon(() => expect(renewers(ann)).toHaveLength(1));
    expect(await running()).toContain(`keep ${tab}`);
    rmSync(join(ann.home, '.claude/strut'), { recursive: true, maxRetries: 3 });
    await soon(async () => expect(await running()).not.toContain(`keep ${tab}`));
  });
});
