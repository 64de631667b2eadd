import { randomUUID } from 'node:crypto';
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { verifyChain } from '../../../../src/project/store/verify-chain.ts';
import { Workspace } from '../../../../src/project/workspace.ts';
import { strutDir } from '../../../../src/shared/caller.ts';
import { listDir } from '../../../../src/shared/files.ts';
import type { WorkflowRun } from '../../../../src/workflow/workflow-run.ts';
import { type Scene, scene } from '../../../support/scene.ts';
import { bundle, exec } from '../../../support/scratch.ts';
import { emptyStore } from '../../../support/stores.ts';

/** Kills the program at each of its changes to the disk in turn, until it runs to its end. Gives the torn lines. */
async function atEveryChange(shop: Scene, words: string[], check: () => Promise<void>, input = () => '') {
  const [program = '', ...rest] = words;
  const args = ['-r', join(import.meta.dirname, 'die-at.cjs'), bundle(program), ...rest];
  const store = emptyStore(strutDir({ HOME: shop.home }));
  for (let at = 1; ; at++) {
    const launch = { home: shop.home, cwd: shop.dir, env: { DIE_AT: `${at}` }, input: input() };
    const { code, stderr } = await exec(process.execPath, args, launch);
    // A dead process's lock expires after some seconds, which other tests wait for.
    for (const dir of [store.dir, join(store.dir, 'runs')]) {
      for (const { name } of listDir(dir)) if (name.endsWith('.lock')) utimesSync(join(dir, name), 1, 1);
    }
    expect((await verifyChain(store)).problems, `killed at change ${at}`).toEqual([]);
    await check();
    if (code === null) continue;
    expect({ code, stderr, wasKilled: at > 3 }).toEqual({ code: 0, stderr: '', wasKilled: true });
    expect((await shop.person('log', '--verify')).code).toBe(0);
    const { entries, torn } = await verifyChain(store);
    expect((await store.db()).prepare('SELECT count(*) FROM events').pluck().get()).toBe(entries);
    return torn;
  }
}

test('a hook killed at any point leaves the next one refusing and logging', async () => {
  const shop = scene('main');
  await shop.askWrite('src/a.js');
  const call = {
    hook_event_name: 'PreToolUse',
    cwd: shop.dir,
    tool_name: 'Write',
    tool_input: { file_path: 'src/a.js', content: '' },
  };
  const stillRefuses = async () => {
    const { decision, notice } = await shop.askWrite('src/a.js');
    expect([decision, notice]).toEqual(['deny', undefined]);
  };
  const payload = () => JSON.stringify({ ...call, session_id: 's', tool_use_id: randomUUID() });
  expect(await atEveryChange(shop, ['hook'], stillRefuses, payload)).not.toEqual([]);
});

test('a waiver killed at any point is the old one or the new one', async () => {
  const shop = scene('main');
  await shop.person('waive', 'branch', '--for', '1h', '--reason', 'old');
  const grants = (await new Workspace({ cwd: shop.dir, env: shop.agentEnv }).currentProject()).grants;
  await atEveryChange(shop, ['strut', 'waive', 'branch', '--for', '1h', '--reason', 'new'], async () => {
    expect(grants.waivers()).toMatchObject([{ reason: expect.stringMatching(/^(old|new)$/) }]);
    expect((await shop.askWrite('src/a.js')).gates).not.toContain('branch');
  });
  expect(grants.waivers()).toMatchObject([{ reason: 'new' }]);
});

test('a workflow move killed at any point leaves the run at the old step or the next, and enforced', async () => {
  const shop = scene('ready');
  const steps = Array.from({ length: 40 }, (_, n) => `  - { id: s${n}, name: S, allow: { write: [docs] } }\n`);
  shop.repo.put({ 'workflows/long.yml': `name: long\nversion: 1\nsteps:\n${steps.join('')}` });
  expect(await shop.strut('workflow', 'start', 'long')).toMatchObject({ code: 0 });
  const { runs } = emptyStore(strutDir({ HOME: shop.home }));
  let done = 0;
  await atEveryChange(shop, ['strut-workflow', 'complete'], async () => {
    const now = runs.read<WorkflowRun>(shop.dir)?.state.visits.length;
    expect([done, done + 1]).toContain(now);
    done = now as number;
    expect((await shop.askWrite('src/a.js')).text).toMatch(new RegExp(`\\[workflow-gate\\].*\\bs${done}\\b`));
  });
});
