import { realpathSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { strutDir } from '../../src/base/caller.ts';
import { logPath } from '../../src/store/log-files.ts';
import { Store } from '../../src/store/store.ts';
import { scene } from '../support/scene.ts';

async function logged(...summaries: string[]) {
  const shop = scene('ready');
  const store = new Store(strutDir({ HOME: shop.home }));
  const project = realpathSync(shop.dir);
  await store.audit(
    ...summaries.map((summary) => ({ kind: 'hook', decision: 'deny', gates: ['branch'], project, summary })),
    { kind: 'workflow', project: '/srv/blog', summary: 'elsewhere' },
  );
  store.close();
  return { shop, store };
}

test('shows this project, or all, up to a count', async () => {
  const { shop } = await logged('one', 'two');
  expect((await shop.person('log', '-n', '1')).stdout).toMatch(/^[\d-]{10} [\d:]{8} {2}deny {2}two \[branch\]\n$/);
  expect((await shop.person('log', '--all')).stdout).toMatch(/one.*\n.*two.*\n.*blog {2}workflow {2}elsewhere\n$/);
  expect(JSON.parse((await shop.person('log', '--json')).stdout)).toMatchObject([{ seq: 1 }, { seq: 2 }]);
  expect(await shop.person('log', '-n', 'many')).toMatchObject({ code: 2, stderr: expect.stringMatching(/number/) });
});

test('control characters stay inert', async () => {
  const { shop } = await logged('a\u001b[2Jb\r\nc\u009bd\u202ee');
  expect((await shop.person('log')).stdout).toContain('a\\u001b[2Jb c\\u009bd\\u202ee');
});

test('--verify exits 1 once the log is cut', async () => {
  const { shop, store } = await logged('one');
  expect(await shop.person('log', '--verify')).toMatchObject({ code: 0, stdout: expect.stringContaining('2 entries') });
  writeFileSync(logPath(store.dir), '');
  expect(await shop.person('log', '--verify')).toMatchObject({ code: 1, stdout: expect.stringContaining('missing') });
});
