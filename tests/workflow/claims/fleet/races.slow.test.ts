import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PutObjectCommand } from '@aws-sdk/client-s3';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { claimKey, projectKeyPrefix } from '../../../../src/workflow/claims/fleet/s3/keys.ts';
import { cli } from '../../../support/cli.ts';
import { bareEnv } from '../../../support/environment.ts';
import { describeOnMinio, lossyProxy, s3Env } from '../../../support/minio.ts';
import { scratchDir } from '../../../support/scratch.ts';

vi.setConfig({ testTimeout: 300_000 });

/** Machines, rounds and stored claims. `FLEET_RACE=32x30x2500` is the full size. One S3 listing holds 1,000 keys. */
const [RACERS, RACES, CLAIMS] = (process.env.FLEET_RACE ?? '8x5x1050').split('x').map(Number);
const ids = (count) => Array.from({ length: count }, (_, index) => `T${index + 1}`);

describeOnMinio('races between machines', (minio) => {
  let home;
  let racers = [];

  beforeAll(() => {
    home = scratchDir();
    const outfile = join(home, 'racer.cjs');
    buildSync({ entryPoints: [join(import.meta.dirname, 'racer.ts')], outfile, bundle: true, platform: 'node' });
    const env = { ...bareEnv(home), ...s3Env(minio.endpoint) };
    racers = ids(RACERS).map(() => fork(outfile, { env, execArgv: [], stdio: 'ignore' }));
  });

  afterAll(() => {
    for (const racer of racers) racer.kill('SIGKILL');
  });

  async function ask(index, id, settings) {
    const usual = { bucket: 'fleet', prefix: 'strut', leaseSeconds: 600, instance: `m${index}` };
    racers[index].send({ id, settings: { ...usual, ...settings } });
    return (await once(racers[index], 'message'))[0];
  }

  async function strut(...args) {
    const env = s3Env(minio.endpoint);
    return JSON.parse((await cli(['fleet', ...args, '--json'], { home, env })).stdout);
  }

  /** Each race has one winner, whom every loser names, and so does `status`. */
  async function expectOneWinnerEach(settings) {
    const winners = [];
    for (const task of ids(RACES)) {
      const answers = await Promise.all(racers.map((_, index) => ask(index, task, settings)));
      const granted = answers.filter((answer) => answer.granted);
      expect(granted).toHaveLength(1);
      expect(answers.map(({ holder, error }) => holder ?? error)).toEqual(racers.map(() => granted[0].holder));
      winners.push({ task, holder: granted[0].holder, state: 'held' });
    }
    expect((await strut('status', '--project', settings.project)).claims).toMatchObject(winners);
    return strut('metrics', '--project', settings.project);
  }

  test('for a free task', async () => {
    const metrics = await expectOneWinnerEach({ project: 'free' });
    expect(metrics).toMatchObject({
      granted: RACES,
      refused: RACES * (RACERS - 1),
      contentionRate: (RACERS - 1) / RACERS,
    });
    expect(metrics.instances).toHaveLength(RACERS);
  });

  test('for an expired lease', async () => {
    for (const id of ids(RACES)) await ask(0, id, { project: 'expired', instance: 'gone', leaseSeconds: 1 });
    await sleep(2000);
    expect(await expectOneWinnerEach({ project: 'expired' })).toMatchObject({ takeovers: RACES });
  });

  test('through a proxy that drops replies', async () => {
    const seen = new Set();
    let count = 0;
    const endpoint = await lossyProxy(minio.endpoint, ({ method, url }) => {
      // The first write to a claim is the likeliest winner.
      const isFirstWrite = method === 'PUT' && !seen.has(url) && url.includes('/claims/') && seen.add(url);
      return isFirstWrite || ++count % 7 === 0 ? 'reply' : undefined;
    });
    expect(await expectOneWinnerEach({ project: 'lossy', endpoint })).toMatchObject({
      granted: RACES,
      requests: RACERS * RACES,
    });
    expect(seen.size).toBe(RACES);
  });

  test(`status is right with ${CLAIMS} claims`, async () => {
    const tasks = ids(CLAIMS);
    const folder = projectKeyPrefix({ prefix: 'strut', project: 'large' });
    const claimShare = async (_, index) => {
      for (const id of tasks.filter((_, at) => at % RACERS === index)) {
        const claim = {
          v: 1,
          list: 'TODO.md',
          id,
          instance: `m${index}`,
          owner: '',
          state: 'held',
          since: 0,
          leaseSeconds: 600,
        };
        await minio.client.send(
          new PutObjectCommand({ Bucket: 'fleet', Key: folder + claimKey(claim), Body: JSON.stringify(claim) }),
        );
      }
    };
    await Promise.all(racers.map(claimShare));
    const { claims } = await strut('status', '--project', 'large');
    expect(claims).toMatchObject(tasks.map((task, at) => ({ task, holder: `m${at % RACERS}`, state: 'held' })));
  });
});
