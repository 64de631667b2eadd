import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { computeHookStats } from '../../../src/project/store/hook-stats.ts';
import { rotateLog } from '../../../src/project/store/log-files.ts';
import { type EventFilter, latestEvents } from '../../../src/project/store/query.ts';
import type { Store } from '../../../src/project/store/store.ts';
import { auditAt, corrupt, emptyStore, removeDatabase } from '../../support/stores.ts';

const hook = { kind: 'hook', project: '/shop', session: 's1' };
const ENTRIES = [
  { ...hook, summary: 'a', decision: 'pass', gates: [], detail: { ms: { branch: 1, docs: 2 } } },
  {
    ...hook,
    summary: 'b',
    decision: 'deny',
    gates: ['branch', 'docs', 'danger'],
    detail: { ms: { branch: 4, docs: 1 }, warned: ['docs'], waived: ['[danger] It resets.'] },
  },
  { ...hook, summary: 'c', session: 's10', project: '/blog', decision: 'ask', gates: ['self-protect'] },
  { ...hook, summary: 'd', kind: 'waive', gates: ['branch'] },
];

describe.each<[string, (store: Store) => unknown]>([
  ['from the database', () => {}],
  ['without a database', removeDatabase],
  ['with a corrupt database', corrupt],
  ['with a database that is behind', async (store) => (await store.db()).exec('DELETE FROM events WHERE seq > 2')],
  [
    'with a damaged row',
    async (store) => (await store.db()).exec(`UPDATE events SET record = '{"gates":["' WHERE seq = 2`),
  ],
])('%s', (_, harm) => {
  async function filled() {
    const store = emptyStore();
    for (const [at, entry] of ENTRIES.entries()) await auditAt(store, (at + 1) * 1000, entry);
    await harm(store);
    return store;
  }

  test('filters', async () => {
    const store = await filled();
    const cases: [EventFilter, string, limit?: number][] = [
      [{}, 'abcd'],
      [{}, 'cd', 2],
      [{ project: '/shop' }, 'abd'],
      [{ session: 's1' }, 'bd', 2],
      [{ gate: 'branch' }, 'bd'],
      [{ gate: 'branch', kind: 'hook' }, 'b'],
      [{ gate: 'bran' }, ''],
      [{ decision: 'ask' }, 'c'],
      [{ since: 2000, until: 4000 }, 'bc'],
      [{ project: "' OR 1 --" }, ''],
    ];
    for (const [filter, expected, limit = 10] of cases) {
      const found = await latestEvents(store, filter, limit);
      expect(found.map(({ summary }) => summary).join(''), JSON.stringify(filter)).toBe(expected);
    }
  });

  test('gives each gate its own outcome and time', async () => {
    const store = await filled();
    expect(await computeHookStats(store, { project: '/shop' })).toMatchObject({
      calls: 2,
      totalMs: 8,
      maxMs: 5,
      decisions: { pass: 1, deny: 1 },
      gates: [
        { gate: 'branch', refused: 1, calls: 2, totalMs: 5, maxMs: 4 },
        { gate: 'docs', refused: 0, warned: 1 },
        { gate: 'danger', refused: 0, waived: 1 },
      ],
    });
    expect((await computeHookStats(store, { gate: 'docs' })).gates).toMatchObject([{ gate: 'docs', calls: 2 }]);
  });
});

test('reads across pages', async () => {
  const store = emptyStore();
  await store.audit(...Array.from({ length: 2000 }, (_, n) => ({ kind: 'test', summary: `${n}` })));
  const found = await latestEvents(store, {}, 5000);
  expect(found.map(({ seq }) => seq)).toEqual(Array.from({ length: 2000 }, (_, n) => n + 1));
});

test('closed files give the same figures from their kept sums, for any span', async () => {
  const store = emptyStore();
  for (let n = 1; n <= 9; n++) {
    await auditAt(store, n * 1000, { ...hook, summary: '', session: `s${n % 2}`, detail: { ms: { branch: n } } });
    if (n % 4 === 0) rotateLog(store.dir);
  }
  const span = fc.record(
    { since: fc.nat(10_000), until: fc.nat(10_000), session: fc.constant('s1') },
    { requiredKeys: [] },
  );
  const agrees = fc.asyncProperty(span, async (filter) => {
    const { since = 0, until = 1e6, session } = filter;
    const wanted = [1, 2, 3, 4, 5, 6, 7, 8, 9].filter(
      (n) => n * 1000 >= since && n * 1000 < until && (!session || n % 2),
    );
    const totalMs = wanted.reduce((sum, n) => sum + n, 0);
    expect(await computeHookStats(store, filter)).toMatchObject({ calls: wanted.length, totalMs });
    expect((await latestEvents(store, filter, 10)).map(({ seq }) => seq)).toEqual(wanted);
  });
  await fc.assert(agrees, { seed: 1 });
  expect(readdirSync(join(store.dir, 'tallies'))).toHaveLength(2);
  removeDatabase(store);
  writeFileSync(join(store.dir, 'tallies/audit.000001.jsonl'), '{"stamp":');
  await fc.assert(agrees, { seed: 2 });
});
