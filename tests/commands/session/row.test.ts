import { expect, test } from 'vitest';
import { layOutRow } from '../../../plugin/skills/strut/hooks/row.ts';

const IDS = ['scan', 'approve-spec', 'tests', 'code', 'review', 'pr'];
const RUN = {
  workflow: 'strut',
  steps: IDS.map((id, at) => ({ id, state: at < 3 ? 'done' : at === 3 ? 'current' : 'pending' })),
  task: 'T001 Cancel an order that has not shipped',
  startedAt: 0,
  usd: 0.416,
};

const rowIn = (columns, run = {}, now = 200_000) =>
  layOutRow({ ...RUN, ...run }, columns, now)
    .map(({ text }) => text)
    .join('');

test.each([
  [
    140,
    'strut 4/6  ✓ scan ✓ approve-spec ✓ tests ▸ code · review · pr  T001 Cancel an order that has not shipped  3m  $0.42',
  ],
  [70, 'strut 4/6  … ✓ tests ▸ code · review …  T001 Cancel an ord…  3m  $0.42'],
])('in %i columns', (columns, text) => expect(rowIn(columns)).toBe(text));

test('at every width, the row fits and keeps the current step, the time and the cost', () => {
  for (let columns = 32; columns < 130; columns++) {
    expect(rowIn(columns).length).toBeLessThanOrEqual(columns);
    expect(rowIn(columns)).toMatch(/▸ code.*3m {2}\$0\.42$/);
  }
});

test('a run whose cost is not known shows none', () => {
  expect(rowIn(140, { usd: undefined, task: undefined }, 3_900_000)).toMatch(/· pr {2}1h 5m$/);
});
