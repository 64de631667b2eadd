import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { auditLogPath } from '../../../src/project/store/log-files.ts';
import { verifyChain } from '../../../src/project/store/verify-chain.ts';
import { strutDir } from '../../../src/shared/caller.ts';
import { bareEnv } from '../../support/environment.ts';
import { scene } from '../../support/scene.ts';
import { bundle } from '../../support/scratch.ts';
import { emptyStore } from '../../support/stores.ts';
import { history, prune, rows } from './history.ts';

test('the log verifies wherever a prune is killed, and the next one ends the work', async () => {
  const { store: whole } = await history([200, 190, 180, 170, 20], 'no-git', 1500);
  whole.close();
  const noted = (dir: string) => readFileSync(auditLogPath(dir), 'utf8').includes('"prune"');
  const signals = [];
  for (const delay of [0, 10, 40]) {
    const shop = scene('no-git');
    const store = emptyStore(strutDir({ HOME: shop.home }));
    cpSync(whole.dir, store.dir, { recursive: true });
    const child = spawn(process.execPath, [bundle('strut'), 'prune'], { env: bareEnv(shop.home), stdio: 'ignore' });
    const exit = once(child, 'exit');
    while (child.exitCode === null && !noted(store.dir)) await sleep(1);
    await sleep(delay);
    child.kill('SIGKILL');
    signals.push((await exit)[1]);
    expect(await verifyChain(store)).toMatchObject({ pruned: 6000, problems: [] });
    await prune(shop);
    expect(await verifyChain(store)).toMatchObject({ entries: 1502, problems: [] });
    expect(await rows(store, 'SELECT count(*) FROM events')).toEqual([1502]);
  }
  expect(signals).toContain('SIGKILL');
});
