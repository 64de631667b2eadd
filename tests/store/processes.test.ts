import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { build } from 'esbuild';
import { beforeAll, expect, test, vi } from 'vitest';
import { statOf } from '../../src/base/files.ts';
import { logPath } from '../../src/store/log-files.ts';
import { Store } from '../../src/store/store.ts';
import { verifyChain } from '../../src/store/verify.ts';
import { ROOT } from '../support/environment.ts';
import { exec, scratchDir } from '../support/scratch.ts';

const home = scratchDir();
const writer = join(home, 'writer.cjs');
const withAddon = { NODE_PATH: join(ROOT, 'node_modules') };

beforeAll(async () => {
  await build({
    entryPoints: [join(import.meta.dirname, 'writer.ts')],
    outfile: writer,
    bundle: true,
    platform: 'node',
    external: ['better-sqlite3'],
    supported: { 'dynamic-import': false },
  });
});

const write = (dir: string, name: string, count: number, env = {}) =>
  exec(process.execPath, [writer, dir, name, String(count)], { home, env });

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
  expect(exits).toEqual(Array(16).fill({ code: 0, stdout: '', stderr: '' }));
  expect(await outcome(dir)).toMatchObject({ entries: 402, rows: 402, problems: [], torn: [] });
});

test('processes with and without the addon share one chain', async () => {
  const dir = scratchDir();
  const exits = await Promise.all(Array.from({ length: 6 }, (_, n) => write(dir, `p${n}`, 10, n % 2 ? withAddon : {})));
  expect(exits[0]?.stdout).toMatch(/Cannot find module 'better-sqlite3'.*install\.sh/);
  expect(await outcome(dir)).toMatchObject({ entries: 62, rows: 62, problems: [] });
});

test('writers killed in mid-run leave a chain that holds and a database that agrees', async () => {
  const dir = scratchDir();
  const size = () => statOf(logPath(dir))?.size ?? 0;
  for (let round = 0; round < 2; round++) {
    const before = size();
    const children = ['a', 'b', 'c'].map((name) =>
      spawn(process.execPath, [writer, dir, name, '1e9'], { env: withAddon, stdio: 'ignore' }),
    );
    const exits = children.map((child) => once(child, 'exit'));
    try {
      await vi.waitUntil(() => size() > before + 10_000, 60_000);
    } finally {
      for (const child of children) child.kill('SIGKILL');
      await Promise.all(exits);
    }
  }
  const { entries, rows, problems } = await outcome(dir);
  expect({ rows, problems }).toEqual({ rows: entries, problems: [] });
});
