import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PutObjectCommand } from '@aws-sdk/client-s3';
import { expect, test } from 'vitest';
import { claimKey, projectKeyPrefix } from '../../../../src/workflow/claims/fleet/s3/keys.ts';
import { describeOnMinio, lossyProxy, serve, unusedEndpoint } from '../../../support/minio.ts';
import { put, runStrut } from '../../../support/scratch.ts';
import { twoMachines } from './machine.ts';

const says = (code, text) => ({ code, stdout: expect.stringContaining(text) });
const fails = (code, text) => ({ code, stdout: '', stderr: expect.stringContaining(text) });
const json = async (machine, ...args) => JSON.parse((await machine.fleet([...args, '--json'])).stdout);

test('a server that is down, silent or failing is an error', async () => {
  const faults = [
    [await unusedEndpoint(), 'ECONNREFUSED'],
    [await serve(() => {}), 'no answer in time'],
    [await serve((_, answer) => answer.writeHead(503).end()), 'HTTP 503'],
  ];
  const claims = await Promise.all(faults.map(([endpoint]) => twoMachines(endpoint)[0].fleet(['claim', 'T001'])));
  expect(claims).toMatchObject(faults.map(([, cause]) => fails(1, cause)));
});

test.each(['If-None-Match', 'If-Match'])('a server that ignores %s is refused', async (ignored) => {
  const endpoint = await serve(({ headers }, answer) =>
    answer.writeHead(headers[ignored.toLowerCase()] ? 200 : 412).end(),
  );
  expect(await twoMachines(endpoint)[0].fleet(['claim', 'T001'])).toMatchObject(
    fails(1, `ignores the condition ${ignored}`),
  );
});

describeOnMinio('strut fleet', (minio) => {
  test('a task has one holder, until it is released', async () => {
    const [ann, bob] = twoMachines(minio.endpoint);
    expect(await ann.fleet(['claim', 'T001'])).toMatchObject(says(0, 'Claimed T001'));
    expect(await bob.fleet(['claim', 't001'])).toMatchObject(says(1, 'held by ann'));
    expect(await ann.fleet(['claim', 'T001', '--session', 'other'])).toMatchObject(says(1, 'held by ann'));
    expect(await bob.fleet(['release', 'T001'])).toMatchObject(fails(1, 'held by "ann"'));
    expect(await ann.fleet(['release', 'T001'])).toMatchObject(says(0, 'released'));
    expect(await bob.fleet(['claim', 'T001'])).toMatchObject(says(0, 'as bob'));
    expect(await bob.fleet(['release', 'T001', '--done'])).toMatchObject(says(0, 'done'));
    expect(await ann.fleet(['status'])).toMatchObject(says(0, '0 held, 0 lapsed, 1 done'));
    expect(await ann.fleet(['metrics'])).toMatchObject(says(0, '50.0%: 2 of 4 requests refused'));
    expect((await bob.person('log')).stdout).toMatch(/refused T001 for bob, held by ann.*granted T001.*done T001/s);
  });

  test('machines with one host name differ', async () => {
    const machines = twoMachines(minio.endpoint);
    const claims = await Promise.all(machines.map((one) => one.fleet(['claim', 'T001'], { STRUT_INSTANCE_ID: '' })));
    expect(claims.map(({ code }) => code).sort()).toEqual([0, 1]);
  });

  test('a feature is claimed apart from tasks, and a person can free it', async () => {
    const [ann, bob] = twoMachines(minio.endpoint);
    expect(await ann.fleet(['spec-claim', '001-tax'])).toMatchObject({ code: 0 });
    expect(await bob.fleet(['spec-claim', 'specs/001-tax/'])).toMatchObject(says(1, 'held by ann'));
    expect(await bob.strut('fleet', 'release', '001-tax', '--force')).toMatchObject(fails(1, 'Only a person'));
    expect(await bob.fleet(['release', '001-tax', '--force'])).toMatchObject({ code: 0 });
    expect(await bob.fleet(['spec-claim', '001-tax'])).toMatchObject({ code: 0 });
  });

  test('any text is a task of its own', async () => {
    const [ann] = twoMachines(minio.endpoint);
    const names = ['../../x', 'a/b', 'a b', 'a%2Fb?#&', '税金', '\u001b[2Jx', 'x'.repeat(2000)];
    await Promise.all(names.map((name) => ann.fleet(['claim', name])));
    expect((await json(ann, 'status')).claims.map(({ task }) => task).sort()).toEqual(names.sort());
    expect((await ann.fleet(['status'])).stdout).not.toContain('\u001b');
  });

  test('a heartbeat renews what is left, and tells once of what was lost', async () => {
    const [ann, bob] = twoMachines(minio.endpoint);
    ann.repo.put({ '.strut.yml': 'fleet: { lease_seconds: 1 }' });
    await Promise.all(['T001', 'T002'].map((id) => ann.fleet(['claim', id])));
    await sleep(2000);
    expect(await bob.fleet(['claim', 'T001'])).toMatchObject({ code: 0 });
    ann.repo.put({ '.strut.yml': null });
    expect(await ann.fleet(['heartbeat'])).toMatchObject(says(1, 'Renewed T002.\nLost T001 to bob'));
    expect(await ann.fleet(['heartbeat'])).toMatchObject({ code: 0 });
    expect(await ann.fleet(['heartbeat', 'T001'])).toMatchObject(says(1, 'Lost T001 to bob'));
    expect(await bob.fleet(['claim', 'T002'])).toMatchObject({ code: 1 });
  });

  test('a machine whose clock is a day fast takes no lease', async () => {
    const [ann, bob] = twoMachines(minio.endpoint);
    put(bob.home, {
      'fast.cjs': `const Real = Date, now = () => Real.now() + 864e5;
        Date = new Proxy(Real, {
          construct: (_, args) => new Real(...(args.length ? args : [now()])),
          get: (_, key) => (key === 'now' ? now : Real[key]),
        });`,
    });
    await ann.fleet(['claim', 'T001']);
    const fast = { NODE_OPTIONS: `--require ${join(bob.home, 'fast.cjs')}` };
    const launch = { home: bob.home, cwd: bob.dir, env: { ...bob.env, ...fast } };
    expect(await runStrut(['fleet', 'claim', 'T001'], launch)).toMatchObject(says(1, 'held by ann'));
  });

  test('a write that is never answered is no grant, and asking again finds it', async () => {
    const endpoint = await lossyProxy(minio.endpoint, ({ method, url }) =>
      method === 'PUT' && url.includes('/claims/') ? 'reply' : undefined,
    );
    const [ann] = twoMachines(minio.endpoint);
    expect(await ann.fleet(['claim', 'T001'], { AWS_ENDPOINT_URL: endpoint })).toMatchObject(
      fails(1, 'cannot be used'),
    );
    expect(await ann.fleet(['claim', 'T001'])).toMatchObject({ code: 0 });
  });

  test("a project's policy aims at nothing until it is trusted", async () => {
    let requests = 0;
    const endpoint = await lossyProxy(minio.endpoint, () => void requests++);
    const [ann] = twoMachines(minio.endpoint, { '.strut.yml': `fleet: { bucket: fleet, endpoint: "${endpoint}" }` });
    const byPolicy = { STRUT_S3_BUCKET: undefined, AWS_ENDPOINT_URL: undefined };
    expect(await ann.fleet(['claim', 'T001'], byPolicy)).toMatchObject(fails(1, 'strut trust'));
    expect(requests).toBe(0);
    await ann.person('trust');
    expect(await ann.fleet(['claim', 'T001'], byPolicy)).toMatchObject({ code: 0 });
    expect(requests).toBeGreaterThan(0);
  });

  test('credentials can come from an AWS profile, and the endpoint can be a name', async () => {
    const [ann] = twoMachines(minio.endpoint);
    const { AWS_ACCESS_KEY_ID: key, AWS_SECRET_ACCESS_KEY: secret } = ann.env;
    const lines = [`aws_access_key_id=${key}`, `aws_secret_access_key=${secret}`];
    put(ann.home, { '.aws/config': ['[profile team]', ...lines].join('\n') });
    const env = {
      AWS_PROFILE: 'team',
      AWS_ENDPOINT_URL: minio.endpoint.replace('127.0.0.1', 'localhost'),
      AWS_ACCESS_KEY_ID: undefined,
      AWS_SECRET_ACCESS_KEY: undefined,
    };
    expect(await ann.fleet(['claim', 'T001'], env)).toMatchObject({ code: 0 });
  });

  test.each([
    [{ STRUT_S3_BUCKET: 'absent' }, 'create the bucket'],
    [{ AWS_SECRET_ACCESS_KEY: 'wrong' }, 'check AWS_ACCESS_KEY_ID'],
    [{ AWS_ACCESS_KEY_ID: undefined }, 'check AWS_ACCESS_KEY_ID'],
  ])('%o is explained', async (env, fix) => {
    expect(await twoMachines(minio.endpoint)[0].fleet(['claim', 'T001'], env)).toMatchObject(fails(1, fix));
  });

  test.each([
    ['{"v":2}', 'upgrade strut'],
    ['<html>', 'is not a valid claim'],
  ])('a stored %s is not taken for a free task', async (Body, fix) => {
    const Key = projectKeyPrefix({ prefix: 'strut', project: 'odd' }) + claimKey({ list: 'TODO.md', id: 'T001' });
    await minio.client.send(new PutObjectCommand({ Bucket: 'fleet', Key, Body }));
    expect(await twoMachines(minio.endpoint)[0].fleet(['claim', 'T001', '--project', 'odd'])).toMatchObject(
      fails(1, fix),
    );
  });
});
