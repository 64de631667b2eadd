import { describe, expect, test } from 'vitest';
import { type EventFilter, latestEvents } from '../../src/store/query.ts';
import { gateStats } from '../../src/store/stats.ts';
import type { Store } from '../../src/store/store.ts';
import { auditAt, corrupt, emptyStore, removeDatabase } from './stores.ts';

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
    expect(await gateStats(store, { project: '/shop' })).toMatchObject({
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
    expect((await gateStats(store, { gate: 'docs' })).gates).toMatchObject([{ gate: 'docs', calls: 2 }]);
  });
});

test('reads across pages', async () => {
  const store = emptyStore();
  await store.audit(...Array.from({ length: 2000 }, (_, n) => ({ kind: 'test', summary: `${n}` })));
  const found = await latestEvents(store, {}, 5000);
  expect(found.map(({ seq }) => seq)).toEqual(Array.from({ length: 2000 }, (_, n) => n + 1));
});
