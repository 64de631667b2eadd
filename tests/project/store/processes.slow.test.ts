import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { build } from 'esbuild';
import fc from 'fast-check';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { parseRecord } from '../../../src/project/store/audit-record.ts';
import { auditLogPath, rotatedLogPaths } from '../../../src/project/store/log-files.ts';
import { Store } from '../../../src/project/store/store.ts';
import { verifyChain } from '../../../src/project/store/verify-chain.ts';
import { strutDir } from '../../../src/shared/caller.ts';
import { splitLines } from '../../../src/shared/text.ts';
import { ROOT } from '../../support/environment.ts';
import { exec, runStrut, scratchDir } from '../../support/scratch.ts';
import { emptyStore } from '../../support/stores.ts';

const home = scratchDir();
const writer = join(home, 'writer.cjs');
const withAddon = { NODE_PATH: join(ROOT, 'node_modules') };

beforeAll(async () => {
  await build({
    entryPoints: [join(import.meta.dirname, 'writer.ts')],
    outfile: writer,
    bundle: true,
    platform: 'node',
    define: { BUNDLE_DIR: JSON.stringify(join(ROOT, 'dist')) },
    logLevel: 'error',
    external: ['better-sqlite3'],
    supported: { 'dynamic-import': false },
  });
});

const write = (dir: string, name: string, count: number, env = {}) =>
  exec(process.execPath, [writer, dir, name, '0', String(count)], { home, env });

/** After one more entry, which brings the database up to date. */
async function outcome(dir: string) {
  const store = new Store(dir);
  await store.audit({ kind: 'test', summary: 'last' });
  const rows = (await store.db()).prepare('SELECT count(*) FROM events').pluck().get();
  const report = await verifyChain(store);
  store.close();
  return { ...report, rows };
}

test('16 processes make the store at once and lose nothing', async () => {
  const dir = join(scratchDir(), 'strut');
  const exits = await Promise.all(Array.from({ length: 16 }, (_, n) => write(dir, `p${n}`, 25, withAddon)));
  expect(exits).toMatchObject(Array(16).fill({ code: 0, stderr: '' }));
  expect(await outcome(dir)).toMatchObject({ entries: 402, rows: 402, problems: [], torn: [] });
});

test('processes with and without the addon share one chain', async () => {
  const dir = scratchDir();
  const exits = await Promise.all(Array.from({ length: 6 }, (_, n) => write(dir, `p${n}`, 10, n % 2 ? withAddon : {})));
  expect(exits[0]?.stderr).toMatch(/Cannot find module 'better-sqlite3'.*install\.sh/);
  expect(await outcome(dir)).toMatchObject({ entries: 62, rows: 62, problems: [] });
});

/** STRESS=full gives the size that the manual states. */
const SIZE =
  process.env.STRESS === 'full' ? { writers: 16, events: 1000, kills: 10 } : { writers: 4, events: 100, kills: 2 };

/** Records all of a writer's events. It is killed a moment after each of `killAt`, and goes on from its last word. */
async function writeThroughKills(dir: string, name: string, killAt: number[]): Promise<number> {
  let [next, kills] = [0, 0];
  while (next < SIZE.events) {
    const args = [writer, dir, name, String(next), String(SIZE.events)];
    const child = spawn(process.execPath, args, { env: withAddon, stdio: ['ignore', 'pipe', 'inherit'] });
    onTestFinished(() => void child.kill('SIGKILL'));
    const exit = once(child, 'close');
    const doomedAt = killAt.shift();
    for await (const line of createInterface(child.stdout)) {
      next = Number(line) + 1;
      if (doomedAt !== undefined && next > doomedAt) setTimeout(() => child.kill('SIGKILL'), doomedAt % 5);
    }
    const [code, signal] = await exit;
    if (signal) kills++;
    else expect(code).toBe(0);
  }
  return kills;
}

test(`${SIZE.writers} processes × ${SIZE.events} events, killed at random, lose and repeat none`, async () => {
  const home = scratchDir();
  const dir = strutDir({ HOME: home });
  const names = Array.from({ length: SIZE.writers }, (_, n) => `p${n}`);
  const moments = fc.array(fc.noBias(fc.nat(SIZE.events * 0.8)), { minLength: SIZE.kills, maxLength: SIZE.kills });
  const plans = fc.sample(moments, { seed: Number(process.env.KILL_SEED ?? 1), numRuns: names.length });
  const kills = await Promise.all(
    names.map((name, at) => writeThroughKills(dir, name, plans[at]?.sort((a, b) => a - b) ?? [])),
  );
  expect(Math.max(...kills)).toBeGreaterThan(0);

  const verified = await runStrut(['log', '--verify'], { home });
  expect(verified).toMatchObject({ code: 0, stderr: '' });
  const lines = [...rotatedLogPaths(dir), auditLogPath(dir)]
    .flatMap((path) => splitLines(readFileSync(path, 'utf8')))
    .filter(parseRecord);
  const db = await emptyStore(dir).db();
  expect(db.prepare('SELECT record FROM events ORDER BY seq').pluck().all()).toEqual(lines);
  expect(db.pragma('integrity_check', { simple: true })).toBe('ok');
  const wanted = names.flatMap((name) => Array.from({ length: SIZE.events }, (_, n) => `${name} ${n}`));
  expect(lines.map((line) => JSON.parse(line).summary).sort()).toEqual([...wanted, 'shared'].sort());
  if (process.env.STRESS) console.log(`${kills.reduce((a, b) => a + b)} kills. ${verified.stdout}`);
}, 900_000);
