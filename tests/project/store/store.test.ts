import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createRecord } from '../../../src/project/store/audit-record.ts';
import { auditLogPath, ROTATE_BYTES } from '../../../src/project/store/log-files.ts';
import { latestEvents } from '../../../src/project/store/query.ts';
import type { Store } from '../../../src/project/store/store.ts';
import { StoreUnavailable } from '../../../src/project/store/store-errors.ts';
import { SyncLockBusy, withSyncLock } from '../../../src/project/store/sync-lock.ts';
import { verifyChain } from '../../../src/project/store/verify-chain.ts';
import { splitLines } from '../../../src/shared/text.ts';
import { secrets } from '../../support/secrets.ts';
import { corrupt, emptyStore, removeDatabase } from '../../support/stores.ts';

const entry = (summary: string, more = {}) => ({ kind: 'test', summary, ...more });
const lines = ({ dir }: Store) => splitLines(readFileSync(auditLogPath(dir), 'utf8'));
const summaries = async (store: Store, project?: string) =>
  (await latestEvents(store, { project }, 10)).map(({ summary }) => summary);

async function storeWith(...texts: string[]): Promise<Store> {
  const store = emptyStore();
  for (const text of texts) await store.audit(entry(text));
  return store;
}

describe('the store', () => {
  test('reading makes nothing', async () => {
    const store = await storeWith();
    expect(await summaries(store)).toEqual([]);
    expect(await verifyChain(store)).toMatchObject({ entries: 0, problems: [] });
    expect(readdirSync(join(store.dir, '..'))).toEqual([]);
  });

  test('is private, ignored by git, and in WAL mode', async () => {
    const store = await storeWith('a');
    const mode = (name: string) => statSync(join(store.dir, name)).mode & 0o777;
    expect(['.', 'strut.db', 'strut.db-wal', 'audit.jsonl'].map(mode)).toEqual([0o700, 0o600, 0o600, 0o600]);
    expect(readFileSync(join(store.dir, '.gitignore'), 'utf8')).toBe('*\n');
    expect((await store.db()).pragma('journal_mode', { simple: true })).toBe('wal');
  });

  test('keeps its WAL small over many short lives', async () => {
    const store = await storeWith();
    for (let n = 0; n < 150; n++) {
      await store.audit(entry('a'));
      store.close();
      expect(statSync(join(store.dir, 'strut.db-wal'), { throwIfNoEntry: false })?.size ?? 0).toBeLessThan(600_000);
    }
    expect(await verifyChain(store)).toMatchObject({ entries: 150, problems: [] });
  });

  test('names a database from a newer strut', async () => {
    const store = await storeWith();
    (await store.db()).pragma('user_version = 99');
    store.close();
    await expect(store.db()).rejects.toThrow(/newer strut.*Upgrade/);
  });

  test('logs through a corrupt database, and refills a new one', async () => {
    const store = await storeWith('a');
    corrupt(store);
    await expect(store.db()).rejects.toThrow(StoreUnavailable);
    await expect(store.db()).rejects.toThrow(/not a database.*Move the file aside/);
    await store.audit(entry('b', { once: 'b' }));
    await store.audit(entry('b', { once: 'b' }));
    expect(await summaries(store)).toEqual(['a', 'b']);
    store.close();
    rmSync(join(store.dir, 'strut.db'));
    await store.audit(entry('b', { once: 'b' }), entry('c'));
    expect((await store.db()).prepare('SELECT record FROM events').pluck().all()).toEqual(lines(store));
    expect(await verifyChain(store)).toMatchObject({ entries: 3, problems: [] });
  });

  test('logs and lists while the database is read-only', async () => {
    const store = await storeWith('a');
    (await store.db()).pragma('query_only = true');
    await store.audit(entry('b', { project: '/b' }));
    expect(await summaries(store)).toEqual(['a', 'b']);
    expect(await summaries(store, '/b')).toEqual(['b']);
    expect([store.databaseFailed, await store.databaseError()]).toEqual([true, expect.stringContaining('chmod')]);
  });
});

describe('the audit log', () => {
  test('records a key once, within a batch and across calls', async () => {
    const store = await storeWith();
    await store.audit(entry('a', { once: 'x' }), entry('b', { once: 'x' }), entry('c'));
    await Promise.all([store.audit(entry('d', { once: 'x' })), store.audit(entry('e', { once: 'y' }))]);
    expect(await summaries(store)).toEqual(['a', 'c', 'e']);
  });

  test('holds no part of a secret, in any field or at the cut', async () => {
    const store = await storeWith();
    const token = secrets.github_token;
    const detail = { [token]: [{ token: 'tulip', text: token }], cut: `${' '.repeat(1980)}${token}` };
    const names = ['kind', 'project', 'session', 'decision', 'once'];
    await store.audit(
      entry(token, { ...Object.fromEntries(names.map((name) => [name, token])), gates: [token], detail }),
    );
    const stored = readdirSync(store.dir).map((name) => readFileSync(join(store.dir, name), 'latin1'));
    expect(stored.join()).not.toMatch(new RegExp(`${token.slice(0, 10)}|tulip`));
    expect(await summaries(store, token)).toEqual(['[masked]']);
  });

  test('bounds an entry of any size or shape', async () => {
    const store = await storeWith();
    const loop: Record<string, unknown> = { big: 1n };
    loop.loop = loop;
    await store.audit(
      entry('é'.repeat(1e6), { detail: { loop, list: Array(1e5).fill('word '.repeat(50)) } }),
      entry('b'),
    );
    expect(lines(store)[0]?.length).toBeLessThan(25_000);
    expect(await verifyChain(store)).toMatchObject({ entries: 2, problems: [] });
  });

  test('goes on after a torn line', async () => {
    const store = await storeWith('a');
    appendFileSync(auditLogPath(store.dir), '{"v":1,"seq":2,"ti');
    await store.audit(entry('b'));
    expect(await verifyChain(store)).toMatchObject({ entries: 2, problems: [], torn: ['audit.jsonl:2'] });
  });

  test('takes over a lock that was left behind', async () => {
    const store = await storeWith('a');
    const lock = `${auditLogPath(store.dir)}.lock`;
    mkdirSync(lock);
    utimesSync(lock, new Date(), new Date(Date.now() - 1800));
    await store.audit(entry('b'));
    expect(await summaries(store)).toEqual(['a', 'b']);
  });

  test('waits for a slow holder of the lock that is still alive', async () => {
    const store = await storeWith('a');
    const lock = `${auditLogPath(store.dir)}.lock`;
    writeFileSync(lock, String(process.pid));
    utimesSync(lock, new Date(), new Date(Date.now() - 2500));
    expect(() => withSyncLock(auditLogPath(store.dir), () => {})).toThrow(SyncLockBusy);
  });

  test('runs on across rotation, with or without the database', async () => {
    const store = await storeWith('a');
    const fillThenLog = async (text: string) => {
      appendFileSync(auditLogPath(store.dir), ' '.repeat(ROTATE_BYTES));
      await store.audit(entry(text));
    };
    await fillThenLog('b');
    corrupt(store);
    await fillThenLog('c');
    expect(lines(store)).toHaveLength(1);
    expect(await summaries(store)).toEqual(['a', 'b', 'c']);
    expect(await verifyChain(store)).toMatchObject({ entries: 3, problems: [] });
  });

  const reseal = (line: string, before: string) => {
    const { kind } = JSON.parse(line);
    return JSON.stringify(createRecord({ kind, summary: 'forged' }, JSON.parse(before)));
  };

  const TAMPERING: [string, (a: string, b: string, c: string) => string[], string][] = [
    ['an edit', (a, b, c) => [a, b.replace('"b"', '"x"'), c], 'audit.jsonl:2: entry 2 was edited'],
    ['a dropped line', (a, _, c) => [a, c], 'audit.jsonl:2: entry 2 is missing before this line'],
    ['a cut start', (_, b, c) => [b, c], 'audit.jsonl:1: entry 1 is missing before this line'],
    ['a swap', (a, b, c) => [a, c, b], 'audit.jsonl:3: entry 2 is repeated or out of order'],
    ['a cut tail', (a) => [a], 'audit.jsonl: entries 2 to 3 are missing from the end'],
    ['a rehashed edit', (a, b, c) => [a, b, reseal(c, b)], 'audit.jsonl:3: entry 3 differs from'],
    ['a tail cut in mid-line', (a, b, c) => [a, b, c.slice(0, 40)], 'audit.jsonl: entry 3 is missing from the end'],
  ];

  describe.each<[string, (store: Store) => void]>([
    ['the database', () => {}],
    ['no database', removeDatabase],
    ['a corrupt database', corrupt],
    ['no audit.head', ({ dir }) => rmSync(join(dir, 'audit.head'))],
  ])('with %s', (_, harm) => {
    test.each(TAMPERING)('shows %s, before and after more entries', async (_, tamper, problem) => {
      const store = await storeWith('a', 'b', 'c');
      harm(store);
      writeFileSync(auditLogPath(store.dir), `${tamper(...(lines(store) as [string, string, string])).join('\n')}\n`);
      expect((await verifyChain(store)).problems.join('\n')).toContain(problem);
      await store.audit(entry('d'));
      expect((await verifyChain(store)).problems).not.toEqual([]);
    });
  });

  test('verifies after an editor saved it with CRLF and a byte-order mark', async () => {
    const store = await storeWith('a', 'b');
    writeFileSync(auditLogPath(store.dir), `\ufeff${lines(store).join('\r\n')}`);
    await store.audit(entry('c'));
    expect(await verifyChain(store)).toMatchObject({ entries: 3, problems: [], torn: [] });
  });
});
