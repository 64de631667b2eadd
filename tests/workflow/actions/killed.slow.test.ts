import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { strutDir } from '../../../src/shared/caller.ts';
import { listDir } from '../../../src/shared/files.ts';
import { DIRECT_TESTS } from '../../support/played-agents.ts';
import { bundle } from '../../support/scratch.ts';
import { PlayedRun, runAt } from './played-run.ts';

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

/** Kills a `complete`, and its git and gh, this long after it is `ready`. Says whether it was still running. */
async function killComplete(run: PlayedRun, ms: number, ready = () => locksOf(run).length > 0): Promise<boolean> {
  const options = { cwd: run.dir, env: run.agentEnv, stdio: 'ignore', detached: true } as const;
  const child = spawn(process.execPath, [bundle('strut-workflow'), 'complete'], options);
  const exit = once(child, 'exit');
  while (child.exitCode === null && !ready()) await sleep(2);
  await Promise.race([sleep(ms), exit]);
  if (child.exitCode === null) process.kill(-(child.pid as number), 'SIGKILL');
  const [, signal] = await exit;
  return signal === 'SIGKILL';
}

test('killed at each step in turn, the run resumes there and ends with one pull request', async () => {
  const run = await new PlayedRun({ trust: true, decompose: true }, DIRECT_TESTS).start();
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
    for (const lock of locksOf(run)) rmSync(lock, { recursive: true });
  }

  expect(killed).not.toEqual([]);
  expect((await run.next()).state).toBe('finished');
  expect(run.gh.pulls).toHaveLength(1);
  const { repo } = run;
  const subjects = repo.ask('log', '--format=%s', 'main..@{upstream}').split('\n');
  expect([subjects.length, new Set(subjects).size, repo.ask('status', '--porcelain')]).toEqual([3, 3, '']);
  expect(readFileSync(join(run.dir, 'docs/decision-log.md'), 'utf8').match(/Only owners cancel/g)).toHaveLength(1);
});

test('killed once the commit is made, and once the pull request is open, it does neither again', async () => {
  const run = await runAt('commit');
  const marker = join(run.home, 'done');
  const hang = `touch '${marker}'; sleep 60\n`;
  async function killAfter(path: string, script: string, step: string) {
    writeFileSync(path, script, { mode: 0o755 });
    expect(await killComplete(run, 0, () => existsSync(marker))).toBe(true);
    rmSync(marker);
    for (const lock of locksOf(run)) utimesSync(lock, 0, 0);
    expect(await run.complete()).toMatchObject({ step, outcome: 'completed' });
  }

  await killAfter(join(run.dir, '.git/hooks/post-commit'), `#!/bin/sh\n${hang}`, 'commit');
  await run.until('pr');
  const gh = join(run.gh.dir, 'gh');
  const hanging = `${readFileSync(gh, 'utf8').replace('exec ', '')}[ "$2" = create ] || exit 0\n${hang}`;
  await killAfter(gh, hanging, 'pr');
  expect(run.repo.ask('rev-list', '--count', 'main..HEAD')).toBe('1');
  expect(run.gh.calls.filter(([, verb]) => verb === 'create')).toHaveLength(1);
});
