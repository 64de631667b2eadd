import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { auditLogPath, ROTATE_BYTES, rotatedLogPaths } from '../../../src/project/store/log-files.ts';
import { splitLines } from '../../../src/shared/text.ts';
import { bareEnv } from '../../support/environment.ts';
import { bundle } from '../../support/scratch.ts';
import { logged } from './logged.ts';

test('--follow shows each new entry that matches once, across a rotation', async () => {
  const { shop, store, refusal } = await logged('one');
  const args = [bundle('strut'), 'log', '--follow', '--json', '--gate', 'branch'];
  const child = spawn(process.execPath, args, { cwd: shop.dir, env: bareEnv(shop.home) });
  onTestFinished(() => void child.kill());
  let output = '';
  child.stdout.on('data', (text) => {
    output += text;
  });
  const shown = () =>
    expect.poll(() => splitLines(output).map((line) => JSON.parse(line).summary), { timeout: 60_000 });
  await shown().toEqual(['one']);
  await store.audit(refusal('two'), { ...refusal('unwanted'), gates: [] });
  appendFileSync(auditLogPath(store.dir), ' '.repeat(ROTATE_BYTES));
  await store.audit(refusal('three'));
  await shown().toEqual(['one', 'two', 'three']);
  expect(rotatedLogPaths(store.dir)).toHaveLength(1);
});
