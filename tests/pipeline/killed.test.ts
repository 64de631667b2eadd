import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmdirSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { strutDir } from '../../src/base/caller.ts';
import { listDir } from '../../src/base/files.ts';
import { bundle } from '../support/scratch.ts';
import { PlayedRun } from './played-run.ts';

const TASK = ['tests', 'code', 'review', 'commit'];
const STEPS = [
  ...['scan', 'classification', 'intent', 'spec', 'spec-review', 'approve-spec', 'branch'],
  ...[...TASK, 'first-task', ...TASK],
  ...['build', 'data-flow', 'pr', 'pr-review', 'truth', 'accept-truth', 'record-truth'],
];
/** About how long a `complete` holds the run's lock. */
const WORK_MS: Record<string, number> = { tests: 600, code: 400, commit: 300, pr: 700, 'record-truth': 700 };
const SEED = Number(process.env.KILL_SEED ?? 1);

function locksOf(run: PlayedRun): string[] {
  const dir = join(strutDir(run.agentEnv), 'runs');
  return listDir(dir).flatMap(({ name }) => (name.endsWith('.lock') ? [join(dir, name)] : []));
}

/** Kills a `complete`, and its git and gh, this long after it has taken the lock. Says whether it was still running. */
async function killComplete(run: PlayedRun, ms: number): Promise<boolean> {
  const options = { cwd: run.dir, env: run.agentEnv, stdio: 'ignore', detached: true } as const;
  const child = spawn(process.execPath, [bundle('strut-workflow'), 'complete'], options);
  const exit = once(child, 'exit');
  while (child.exitCode === null && !locksOf(run).length) await sleep(2);
  await Promise.race([sleep(ms), exit]);
  if (child.exitCode === null) process.kill(-(child.pid as number), 'SIGKILL');
  const [, signal] = await exit;
  return signal === 'SIGKILL';
}

test('killed at each step in turn, the run resumes there and ends with one pull request', async () => {
  const run = await new PlayedRun({ trust: true, decompose: true }).start();
  const moments = fc.sample(fc.noBias(fc.nat(100)), { seed: SEED, numRuns: STEPS.length });
  const indexLock = join(run.dir, '.git/index.lock');
  const killed: string[] = [];

  for (const [at, step] of STEPS.entries()) {
    expect((await run.next()).step).toBe(step);
    await run.work();
    if (await killComplete(run, ((moments[at] ?? 0) / 100) * (WORK_MS[step] ?? 60))) killed.push(step);
    // A dead process's lock expires after some seconds. Waiting once proves that.
    if (at > 0) for (const lock of locksOf(run)) utimesSync(lock, 0, 0);
    // A killed git leaves its lock, which strut names and does not remove.
    if (existsSync(indexLock)) {
      await expect(run.complete()).rejects.toThrow(`rm ${indexLock}`);
      rmSync(indexLock);
    }
    if ((await run.next()).step === step) expect(await run.complete()).toMatchObject({ step, outcome: 'completed' });
    for (const lock of locksOf(run)) rmdirSync(lock);
  }

  expect(killed).not.toEqual([]);
  expect((await run.next()).state).toBe('finished');
  expect(run.gh.pulls).toHaveLength(1);
  const { repo } = run;
  const subjects = repo.ask('log', '--format=%s', 'main..@{upstream}').split('\n');
  expect([subjects.length, new Set(subjects).size, repo.ask('status', '--porcelain')]).toEqual([3, 3, '']);
  expect(readFileSync(join(run.dir, 'docs/decision-log.md'), 'utf8').match(/Only owners cancel/g)).toHaveLength(1);
});
