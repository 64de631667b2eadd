import { appendFileSync, existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { maintenanceStampPath } from '../../../src/hook/retention/maintenance.ts';
import { auditLogPath, ROTATE_BYTES, rotatedLogPaths } from '../../../src/project/store/log-files.ts';
import type { Store } from '../../../src/project/store/store.ts';
import { verifyChain } from '../../../src/project/store/verify-chain.ts';
import { strutDir } from '../../../src/shared/caller.ts';
import { walkFiles } from '../../../src/shared/files.ts';
import { processStartTime } from '../../../src/shared/process-start.ts';
import { splitLines } from '../../../src/shared/text.ts';
import { DAY_MS } from '../../../src/shared/time.ts';
import { scene } from '../../support/scene.ts';
import { put, scratchDir } from '../../support/scratch.ts';
import { auditAt, corrupt, emptyStore, removeDatabase } from '../../support/stores.ts';
import { age, ago, history, kept, prune, rows } from './history.ts';

describe('the log', () => {
  test('is not for an agent to prune, which may only ask what would go', async () => {
    const { shop, store } = await history([200]);
    expect((await shop.call('Bash', { command: 'env -u CLAUDECODE strut prune' })).gates).toEqual(['self-protect']);
    expect((await shop.call('Bash', { command: 'strut prune --dry-run' })).decision).toBe('pass');
    for (const args of [[], ['--unattended']]) expect((await shop.strut('prune', ...args)).code).toBe(1);
    expect((await shop.strut('prune', '--dry-run')).stdout).toContain('would remove');
    expect(await kept(store)).toEqual(['200', '0']);
  });

  test('loses what is past 90 days from both stores, and still verifies', async () => {
    const { shop, store, dir } = await history([200, 91, 89]);
    expect(await prune(shop, '--dry-run')).toMatch(/would remove:\n +audit log files +2 /);
    expect(await kept(store)).toEqual(['200', '91', '89', '0']);
    await prune(shop);
    expect(await kept(store)).toEqual(['89', '0']);
    expect(rotatedLogPaths(dir)).toHaveLength(1);
    expect(await rows(store, 'SELECT seq FROM events')).toEqual([5, 6, 7, 8]);
    expect(await shop.person('log', '--verify')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/through entry 4/),
    });
    expect(await prune(shop)).toContain('Nothing has expired');
    removeDatabase(store);
    await store.audit({ kind: 'test', summary: 'refills' });
    expect(await verifyChain(store)).toMatchObject({ entries: 5, pruned: 4, problems: [] });
  });

  test('that never filled a file expires too', async () => {
    const shop = scene('no-git');
    const store = emptyStore(strutDir({ HOME: shop.home }));
    await auditAt(store, ago(100), { kind: 'test', summary: 'old' });
    expect(await prune(shop, '--dry-run')).toContain('audit log files');
    await prune(shop);
    expect(await verifyChain(store)).toMatchObject({ entries: 1, pruned: 1, problems: [] });
  });

  test('is held to its size', async () => {
    const { shop, store, dir } = await history([3, 2, 1]);
    for (const path of rotatedLogPaths(dir)) appendFileSync(path, `${' '.repeat(ROTATE_BYTES)}\n`);
    put(dir, { 'policy.yml': 'retention: { log_mb: 40 }\n' });
    await prune(shop);
    expect(await kept(store)).toEqual(['2', '1', '0']);
  });

  const dropFirstLine = (path = '') =>
    writeFileSync(path, `${splitLines(readFileSync(path, 'utf8')).slice(1).join('\n')}\n`);

  describe.each<[string, (store: Store) => void]>([
    ['with', () => {}],
    ['without', removeDatabase],
  ])('%s the database', (_, harm) => {
    test.each<[string, (dir: string) => void, string]>([
      ['the oldest file', (dir) => rmSync(rotatedLogPaths(dir)[0] as string), 'entries 3 to 4 are missing'],
      ['the oldest line', (dir) => dropFirstLine(rotatedLogPaths(dir)[0]), 'entry 3 is missing'],
      ['the current file', (dir) => rmSync(auditLogPath(dir)), 'missing from the end'],
    ])('deleting %s is told from pruning, also after the next prune', async (_, tamper, problem) => {
      const { shop, store, dir } = await history([200, 50, 20]);
      await prune(shop);
      harm(store);
      tamper(dir);
      expect((await verifyChain(store)).problems.join()).toContain(problem);
      await prune(shop);
      expect((await shop.person('log', '--verify')).code).toBe(1);
    });
  });

  test('a note of pruning that was edited covers nothing more', async () => {
    const { shop, store, dir } = await history([200, 50]);
    await prune(shop);
    rmSync(rotatedLogPaths(dir)[0] as string);
    writeFileSync(
      auditLogPath(dir),
      readFileSync(auditLogPath(dir), 'utf8').replace('"through":{"seq":2', '"through":{"seq":4'),
    );
    expect((await verifyChain(store)).problems.join()).toMatch(/missing.*edited/);
  });

  test('is pruned past a corrupt database', async () => {
    const { shop, store } = await history([200]);
    corrupt(store);
    expect(await shop.person('prune')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/log files.*Move the file aside/s),
    });
    expect(await verifyChain(store)).toMatchObject({ pruned: 2, problems: [] });
  });
});

describe('the setting', () => {
  test("counts in the global policy, and is an error in a project's", async () => {
    const { shop, store, dir } = await history([50, 20], 'main');
    shop.repo.put({ '.strut.yml': 'retention: { days: 1 }\n' });
    expect((await shop.askWrite('notes.md')).text).toContain(`Move it to ${join(dir, 'policy.yml')}`);
    await prune(shop);
    expect(await kept(store)).toEqual(['50', '20', '0']);
    put(dir, { 'policy.yml': 'retention:\r\n  days: 30\r\n' });
    await prune(shop);
    expect(await kept(store)).toEqual(['20', '0']);
  });

  test.each(['retention: { days: 0 }', 'retention: { days: 3650 }\ngates: ['])(
    'prunes nothing under %j',
    async (text) => {
      const { shop, store, dir } = await history([200]);
      put(dir, { 'policy.yml': text });
      expect(await shop.person('prune')).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('Nothing is pruned'),
      });
      expect(await kept(store)).toEqual(['200', '0']);
    },
  );
});

describe('daily maintenance', () => {
  const pruned = (store: Store) => expect.poll(() => kept(store), { timeout: 60_000 }).toEqual(['0']);

  test('tells of itself in a store from before retention, waits 14 days, then runs once a day', async () => {
    const { shop, store, dir } = await history([200]);
    rmSync(join(dir, 'audit.head'));
    await shop.askWrite('a.txt');
    expect(existsSync(maintenanceStampPath(dir))).toBe(false);
    expect((await shop.fire('SessionStart')).notice).toMatch(/From [\d-]{10}, strut keeps 90 days.*policy\.yml/);
    const [, end = ''] = readFileSync(maintenanceStampPath(dir), 'utf8').trim().split(' ');
    expect(Math.round((Date.parse(end) - Date.now()) / DAY_MS)).toBe(14);
    age(2, maintenanceStampPath(dir));
    expect((await shop.fire('Stop')).notice).toBeUndefined();
    writeFileSync(maintenanceStampPath(dir), `1 ${new Date(ago(1)).toISOString()}\n`);
    await shop.fire('Stop');
    await prune(shop, '--dry-run'); // as long as a prune that had been started would take
    expect(await kept(store)).toEqual(['200', '0']);
    age(2, maintenanceStampPath(dir));
    await shop.fire('Stop');
    await pruned(store);
  });

  test('starts at once for someone who has set a limit', async () => {
    const { shop, store, dir } = await history([40]);
    put(dir, { 'policy.yml': 'retention: { days: 30 }\n' });
    expect((await shop.fire('SessionStart')).notice).toBeUndefined();
    await pruned(store);
  });

  test('says nothing to a new user', async () => {
    expect((await scene('no-git').fire('SessionStart')).notice).toBeUndefined();
  });
});

test('old files go, and live ones stay', async () => {
  const { shop, dir } = await history([], 'ready');
  await shop.person('trust');
  await shop.person('waive', 'docs', '--branch', '--reason', 'live');
  const { stdout } = await shop.person('restore', 'src/util.js', '--json');
  const copy = JSON.parse(stdout)[0].copy;
  const outside = put(scratchDir(), { precious: '' });
  const file = (content: object) => JSON.stringify({ format: 1, ...content });
  const staying = {
    'runs/live.active.json': file({ root: shop.dir }),
    'runs/done.finished.json': file({ root: shop.dir }),
    'runs/newer.active.json': file({ format: 2, root: '/gone' }),
    'steps/live/start.json': '',
    'outputs/live/review.json': '',
    'specs/done/v1-a': '',
    'workflows/mine.yml': '',
    'modules/mine.json.1': '',
  };
  const going = [
    'steps/gone/start.json',
    'outputs/reset/a.json',
    'earlier-runs/live/1/a.md',
    'parsed/a.json',
    'reports/a.html',
  ];
  going.push(
    'turns/s/a',
    'watching/s/a',
    'memory/s/a',
    'formatting/s',
    'strut-restored/1/a',
    'runs/live.active.json.77',
  );
  const spent = {
    ...Object.fromEntries(going.map((path) => [path, ''])),
    'runs/gone.active.json': file({ root: '/gone' }),
    'grants/a/trust-1.json': file({ scope: '/gone', grant: {} }),
    'grants/b/waiver-1.json': file({ scope: shop.dir, grant: { until: '2020-01-01' } }),
    'tallies/audit.000009.jsonl': '',
  };
  put(dir, { ...staying, ...spent });
  const grants = [...walkFiles(join(dir, 'grants'))].filter((path) => !/grants\/[ab]\//.test(path));
  age(100, ...walkFiles(dir), ...walkFiles(copy), ...walkFiles(outside), outside);
  symlinkSync(outside, join(dir, 'earlier-runs', 'link'));
  const fresh = {
    'turns/now/a': '',
    'earlier-runs/live/2/a.md': '',
    'runs/unmounted.active.json': file({ root: '/gone' }),
  };
  put(dir, fresh);

  await prune(shop);
  const left = (files: object) => Object.keys(files).filter((path) => existsSync(join(dir, path)));
  expect(left({ ...staying, ...fresh, ...spent })).toEqual(Object.keys({ ...staying, ...fresh }));
  expect(grants.map(existsSync)).toEqual([true, true]);
  expect([copy, join(outside, 'precious'), join(dir, 'formatting')].map(existsSync)).toEqual([false, true, true]);
});

test('old evidence stays while the code, a branch or a running workflow rests on it', async () => {
  const { shop, store, dir } = await history([], 'no-test');
  put(dir, { 'policy.yml': 'checks: { test: "true" }\n' });
  const verifyAs = async (code: string) => {
    shop.repo.put({ 'src/cart.js': `// ${code}\n` });
    expect((await shop.strut('verify', 'test')).code).toBe(0);
  };
  for (const code of ['current', 'superseded', 'newest on its branch']) await verifyAs(code);
  shop.repo.git('switch', '-qc', 'deleted');
  for (const code of ['on a deleted branch', 'newest']) await verifyAs(code);
  shop.repo.git('switch', '-q', '-').git('branch', '-D', 'deleted').put({ 'src/cart.js': '// current\n' });
  const db = await store.db();
  db.exec(
    "INSERT INTO evidence (repository, time, record) SELECT '/gone/.git', time, record FROM evidence WHERE id = 1",
  );
  db.prepare('UPDATE evidence SET time = ?').run(ago(100));

  await store.runs.withLock(shop.dir, () => store.runs.write(shop.dir, { state: { startedAt: ago(101) } }));
  await prune(shop);
  expect(await rows(store, 'SELECT id FROM evidence ORDER BY id')).toEqual([1, 2, 3, 4, 5]);
  store.runs.remove(shop.dir);
  await prune(shop);
  expect(await rows(store, 'SELECT id FROM evidence ORDER BY id')).toEqual([1, 3, 5]);
});

test('old claims go, unless they are held', async () => {
  const { shop, store } = await history([]);
  const db = await store.db();
  const claim = db.prepare(`INSERT INTO claims VALUES (NULL, '/r', 'TODO.md', ?, ?, '/r', 1, 0, 0, ?, ?, ?)`);
  const tab = db.prepare(`INSERT INTO tabs VALUES (?, 's', ${process.pid}, ?)`);
  tab.run('alive', processStartTime(process.pid));
  for (const name of ['dead', 'leased', 'recent']) tab.run(name, 'another start');
  claim.run('held', 'alive', null, null, null);
  claim.run('done', 'alive', null, ago(100), 'done');
  claim.run('abandoned', 'dead', null, null, null);
  claim.run('leased', 'leased', Date.now() + 60_000, null, null);
  claim.run('recent', 'recent', null, ago(1), 'done');
  await prune(shop);
  expect(await rows(store, 'SELECT id FROM claims ORDER BY id')).toEqual(['held', 'leased', 'recent']);
  expect(await rows(store, 'SELECT tab FROM tabs ORDER BY tab')).toEqual(['alive', 'leased', 'recent']);
});
