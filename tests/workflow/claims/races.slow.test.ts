import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bareEnv, ROOT } from '../../support/environment.ts';
import { Repo } from '../../support/repo.ts';
import { scene } from '../../support/scene.ts';
import { runStrut, scratchDir } from '../../support/scratch.ts';

/** The suite runs a smaller race. `RACE=64x20` runs the one that the docs report. */
const [WORKERS, ROUNDS] = (process.env.RACE ?? '8x5').split('x').map(Number);
const LONG = { timeout: 900_000 };

const ids = (count) => Array.from({ length: count }, (_, at) => `T${String(at + 1).padStart(4, '0')}`);
const listOf = (count, box) =>
  ids(count)
    .map((id) => `- [${box}] ${id} Work\r\n`)
    .join('');
const withTasks = (count) => scene((dir) => new Repo(dir).init().commit({ 'TODO.md': listOf(count, ' ') }));
const read = (dir, name) => readFileSync(join(dir, name), 'utf8');

const worker = join(scratchDir(), 'worker.cjs');
buildSync({
  entryPoints: [join(ROOT, 'tests/workflow/claims/worker.ts')],
  outfile: worker,
  bundle: true,
  platform: 'node',
  external: ['better-sqlite3', '@aws-sdk/*'],
  supported: { 'dynamic-import': false },
  logLevel: 'error',
});

function startWorker({ dir, home }, rounds) {
  const env = { ...bareEnv(home), NODE_PATH: join(ROOT, 'node_modules') };
  const child = spawn(process.execPath, [worker, join(home, 'grants'), rounds], {
    cwd: dir,
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  return { child, errors: Promise.all([text(child.stderr), once(child, 'exit')]).then(([errors]) => errors) };
}
const grantsIn = ({ home }) =>
  read(home, 'grants')
    .trim()
    .split('\n')
    .map((line) => line.split(' '));

test('many processes on one list: each task is granted once', LONG, async () => {
  const here = withTasks(WORKERS * ROUNDS);
  const errors = await Promise.all(Array.from({ length: WORKERS }, () => startWorker(here, ROUNDS).errors));
  expect(errors.join('')).toBe('');
  expect(
    grantsIn(here)
      .map(([task]) => task)
      .sort(),
  ).toEqual(ids(WORKERS * ROUNDS));
  expect(read(here.dir, 'TODO.md')).toBe(listOf(WORKERS * ROUNDS, 'x'));
});

test('with random kills, only a dead holder loses its task, and none is lost', LONG, async () => {
  const total = WORKERS * ROUNDS;
  const here = withTasks(total);
  const workers = Array.from({ length: WORKERS }, () => startWorker(here, total));
  const ticks = () => read(here.dir, 'TODO.md').split('[x]').length - 1;
  const moments = fc
    .sample(fc.integer({ min: 1, max: total - 1 }), { seed: 7, numRuns: WORKERS / 2 })
    .sort((a, b) => a - b);
  const killed = new Set();
  for (const [at, moment] of moments.entries()) {
    while (ticks() < moment && workers.some(({ child }) => child.exitCode === null && !child.killed)) await sleep(3);
    if (workers[at].child.kill('SIGKILL')) killed.add(String(workers[at].child.pid));
  }
  expect((await Promise.all(workers.map(({ errors }) => errors))).join('')).toBe('');
  expect(await startWorker(here, total).errors).toBe('');

  const holders = new Map();
  for (const [task, pid] of grantsIn(here)) {
    if (holders.has(task)) expect(killed).toContain(holders.get(task));
    holders.set(task, pid);
  }
  expect(killed.size).toBeGreaterThan(0);
  expect(read(here.dir, 'TODO.md')).toBe(listOf(total, 'x'));
});

test('32 `done` commands at once keep every tick', async () => {
  const here = withTasks(32);
  here.repo.put({ 'TODO.md': listOf(16, '') + listOf(32, ' ').slice(listOf(16, ' ').length) });
  const exits = await Promise.all(
    ids(32).map((id) => runStrut(['tasks', 'done', id], { home: here.home, cwd: here.dir })),
  );
  expect(exits.map(({ stderr }) => stderr).join('')).toBe('');
  expect(read(here.dir, 'TODO.md')).toBe(listOf(32, 'x'));
});
