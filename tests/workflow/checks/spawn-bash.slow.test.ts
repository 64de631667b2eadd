import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readText } from '../../../src/shared/files.ts';
import { bundle, exec } from '../../support/scratch.ts';
import { checksOf, policy, shop } from './checking.ts';

const running = (checks: object) => shop(policy({ checks }));
const state = async (s) => (await (await checksOf(s)).status('test')).state;

const STUBBORN = `mkdir dist; (trap '' TERM; exec sleep 100) & echo $! > dist/pid; echo started`;
const expectEnded = async (s) => {
  const pid = readText(join(s.dir, 'dist/pid')).trim();
  const status = async () => (await exec('ps', ['-o', 'stat=', '-p', pid], s)).stdout.trim();
  await expect.poll(status, { timeout: 30_000 }).toMatch(/^(Z.*)?$/);
};

test.each([
  ['a timeout', `${STUBBORN}; wait`, 'cannot-run'],
  ["the command's own end", STUBBORN, 'passed'],
])('%s ends the whole group', async (_, command, expected) => {
  const s = running({ test: command, timeout_seconds: 2 });
  expect(await (await checksOf(s)).verify(['test'])).toMatchObject([{ state: expected }]);
  await expectEnded(s);
});

test.each(['SIGINT', 'SIGKILL'] as const)('%s ends the whole group, and leaves no evidence', async (signal) => {
  const s = running({ test: `trap 'exit 0' TERM; ${STUBBORN}; wait` });
  const child = spawn(process.execPath, [bundle('strut'), 'verify'], { cwd: s.dir, env: s.agentEnv, timeout: 60_000 });
  child.stdout.on('data', (text) => /^started/m.test(text) && child.kill(signal));
  expect((await once(child, 'close'))[0]).toBe(signal === 'SIGINT' ? 1 : null);
  await expectEnded(s);
  expect(await state(s)).toBe('never-run');
});
