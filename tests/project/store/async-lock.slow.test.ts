import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { strutDir } from '../../../src/shared/caller.ts';
import { walkFiles } from '../../../src/shared/files.ts';
import { tryReadJson } from '../../../src/shared/json.ts';
import { must, started, statusOf, workflow } from '../../support/running-workflow.ts';
import { scene } from '../../support/scene.ts';
import { bundle, put, scratchDir } from '../../support/scratch.ts';
import { repo } from '../../support/worlds.ts';

const LONG_AGO = new Date('2020-01-02T03:04:05');

/** A `complete` that has been in its check for a long time, and is too busy to show any sign of life. */
async function longCheck() {
  const signals = scratchDir();
  // `start` runs it too, on the base.
  const check = `[ -e ${signals}/started ] || exit 0; touch ${signals}/began; until [ -e ${signals}/go ]; do sleep 0.1; done`;
  const here = scene((dir) => repo(dir, { '.strut.yml': JSON.stringify({ checks: { test: check } }) }));
  await started(here, [{ id: 'build', run: 'checks', completion: { require_checks: ['test'] } }, { id: 'ship' }]);
  put(signals, { started: '' });
  const first = spawn(process.execPath, [bundle('strut-workflow'), 'complete'], { cwd: here.dir, env: here.agentEnv });
  const ended = once(first, 'exit');
  const letGo = () => void put(signals, { go: '' });
  onTestFinished(async () => {
    letGo();
    first.kill('SIGCONT');
    await ended;
  });
  await expect.poll(() => existsSync(join(signals, 'began')), { timeout: 60_000 }).toBe(true);
  first.kill('SIGSTOP');

  const runs = join(strutDir(here.agentEnv), 'runs');
  for (const file of [...walkFiles(runs)].filter((path) => path.includes('.lock/'))) {
    writeFileSync(file, JSON.stringify({ ...tryReadJson(file), since: LONG_AGO.getTime() }));
    utimesSync(file, LONG_AGO, LONG_AGO);
  }
  for (const name of readdirSync(runs)) utimesSync(join(runs, name), LONG_AGO, LONG_AGO);
  return { here, first, ended, letGo };
}

test('a second command is told who holds the run, and hooks carry on', async () => {
  const { here, first, ended, letGo } = await longCheck();
  for (const second of [await workflow(here, 'complete'), await here.person('workflow', 'reset')]) {
    expect(second.code).toBe(1);
    expect(second.stderr).toContain(
      `\`strut-workflow complete\` (pid ${first.pid}) has been working on ${here.dir} since 2020-01-02 03:04:05`,
    );
    expect(second.stderr).toContain('Next: wait for it to end, then run `strut-workflow status`');
  }

  // The hook would have the run adopt this branch, for which it needs the lock.
  here.repo.branch('work');
  expect(await here.call('Bash', { command: 'ls' })).toMatchObject({ decision: 'pass', notice: undefined });

  letGo();
  first.kill('SIGCONT');
  expect(await ended).toEqual([0, null]);
  expect((await statusOf(here)).step).toBe('ship');
});

test("a killed holder's lock is free at once", async () => {
  const { here, first, ended, letGo } = await longCheck();
  first.kill('SIGKILL');
  await ended;
  letGo();
  await must(workflow(here, 'complete'));
});
