import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withAsyncLock } from '../../../src/project/store/async-lock.ts';
import { put, scratchDir } from '../../support/scratch.ts';

const LONG_AGO = new Date('2020-01-02T03:04:05');

test('a holder in another container counts until its heartbeat stops', async () => {
  const dir = put(scratchDir(), { 'run.lock/x': JSON.stringify({ pid: 7, host: 'other', doing: 'it', since: 0 }) });
  const attempt = () =>
    withAsyncLock(join(dir, 'run'), { subject: 'the run', holderLabel: '', waitMs: 1 }, async () => 'ran');
  await expect(attempt()).rejects.toThrow('it (pid 7, in another container or on another machine)');
  utimesSync(join(dir, 'run.lock/x'), LONG_AGO, LONG_AGO);
  expect(await attempt()).toBe('ran');
  expect(readdirSync(dir)).toEqual([]);
});
