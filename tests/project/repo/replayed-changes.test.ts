import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replayedText } from '../../../src/project/repo/replayed-changes.ts';
import { checkoutOf } from '../../support/checkout.ts';
import { prepared } from '../../support/prepared.ts';
import type { Repo } from '../../support/repo.ts';
import { scratchDir } from '../../support/scratch.ts';
import { repo } from '../../support/worlds.ts';

const PATH = 'src/rates.js';
const text = (tax: number | string, fee: number, extra = '') =>
  `export const tax = ${tax};\n\nexport const name = 'shop';\n\nexport const fee = ${fee};\n${extra}`;
const rates = (...args: Parameters<typeof text>) => ({ [PATH]: text(...args) });
const EXTRA = 'export const extra = () => launch();\n';

/** The tags v1 to v4 are on main, where v2 and v3 change the same line. The work branch starts at `start`. */
const from = (start: string) =>
  prepared('rates', join(scratchDir(), 'shop'), (dir) => {
    const r = repo(dir);
    for (const [at, files] of [rates(1, 1), rates(2, 1), rates(3, 1), rates(3, 4)].entries())
      r.put(files)
        .git('add', '-A')
        .git('commit', '-qm', `Release ${at + 1}`)
        .git('tag', `v${at + 1}`);
    return r.push();
  }).git('switch', '-qc', 'work', start);

const revert = (r: Repo, ...args: string[]) => r.git('revert', '--no-edit', ...args);
const pick = (r: Repo, ...args: string[]) => r.git('cherry-pick', ...args);
const typed = (r: Repo, message: string) => r.git('add', '-A').git('commit', '-qm', message);
function conflicting(r: Repo, ...args: string[]): Repo {
  expect(() => r.git(...args)).toThrow();
  return r;
}
const concluded = (r: Repo) => r.git('commit', '-qa', '--no-edit');
const replayed = async (r: Repo, path = PATH) => replayedText(await checkoutOf(r), path);

test.each<[string, string, (r: Repo) => Repo, string]>([
  ['a revert', 'v4', (r) => revert(r, 'v4'), text(3, 1)],
  ['a revert of an older commit', 'v4', (r) => revert(r, 'v3'), text(2, 4)],
  ['several reverts', 'v4', (r) => revert(r, 'v1..v4'), text(1, 1)],
  ['a revert that is only staged', 'v4', (r) => revert(r, '-n', 'v4'), text(3, 1)],
  ['a revert that was unstaged', 'v4', (r) => revert(r, '-n', 'v4').git('reset'), text(3, 1)],
  ['reverts in one commit with a new message', 'v4', (r) => revert(r, '-n', 'v1..v4').commit(), text(1, 1)],
  ['two reverts apart in one commit', 'v4', (r) => revert(r, '-n', 'v4', 'v3').commit(), text(2, 1)],
  ['a staged revert under an edit', 'v4', (r) => revert(r, '-n', 'v4').put(rates(3, 9)), text(3, 1)],
  [
    'a revert with an edit in its commit',
    'v4',
    (r) => concluded(revert(r, '-n', 'v4').put(rates(3, 1, EXTRA))),
    text(3, 1),
  ],
  ['a revert under a later commit', 'v4', (r) => revert(r, 'v4').commit(rates(3, 9)), text(3, 1)],
  ['a revert on top of own work', 'v4', (r) => revert(r.commit(rates(3, 4, EXTRA)), 'v3'), text(2, 4)],
  ['a revert stopped at a conflict', 'v4', (r) => conflicting(r, 'revert', 'v2'), text(1, 4)],
  [
    'a resolved revert',
    'v4',
    (r) => concluded(conflicting(r, 'revert', 'v2').put(rates('3 - 1', 4))),
    text('3 - 1', 4),
  ],
  [
    'a resolution with new code',
    'v4',
    (r) => concluded(conflicting(r, 'revert', 'v2').put(rates(1, 4, EXTRA))),
    text(1, 4),
  ],
  ['a cherry-pick', 'v1', (r) => pick(r, 'v4'), text(1, 4)],
  ['a cherry-pick with -x', 'v1', (r) => pick(r, '-x', 'v4'), text(1, 4)],
  ['a staged cherry-pick', 'v1', (r) => pick(r, '-n', 'v4'), text(1, 4)],
  ['cherry-picks in one commit', 'v1', (r) => pick(r, '-n', 'v1..v4').commit(), text(3, 4)],
  ['a cherry-pick with an edit', 'v1', (r) => pick(r, '-n', 'v4').commit(rates(1, 4, EXTRA)), text(1, 4)],
  ['a resolved cherry-pick', 'v1', (r) => concluded(conflicting(r, 'cherry-pick', 'v3').put(rates(3, 1))), text(3, 1)],
  ['a checkout with CRLF', 'v4', (r) => revert(r.git('config', 'core.autocrlf', 'true'), '-n', 'v4'), text(3, 1)],
])('%s is replayed', async (_, start, build, expected) => {
  expect((await replayed(build(from(start))))?.text?.replaceAll('\r', '')).toBe(expected);
});

test.each<[string, string, (r: Repo) => Repo]>([
  ['an ordinary edit', 'v4', (r) => r.commit(rates(3, 9))],
  ['a typed revert', 'v4', (r) => typed(r.put(rates(3, 9)), `This reverts commit ${r.ask('rev-parse', 'v4')}.`)],
  [
    'a typed revert that would conflict',
    'v4',
    (r) => typed(r.put(rates('run()', 4)), `This reverts commit ${r.ask('rev-parse', 'v2')}.`),
  ],
  [
    'a typed cherry-pick',
    'v1',
    (r) => typed(r.put(rates(1, 9)), `(cherry picked from commit ${r.ask('rev-parse', 'v4')})`),
  ],
  [
    'a cherry-pick from a work branch',
    'v4',
    (r) => pick(r.branch('other').commit(rates(3, 9)).git('switch', '-'), '-x', 'other'),
  ],
  ['own work that is removed and brought back', 'v4', (r) => revert(r.commit(rates(3, 9)).commit(rates(3, 4)), 'HEAD')],
  ['a revert that is undone', 'v4', (r) => revert(revert(r, 'v4'), 'HEAD')],
])('%s is not replayed', async (_, start, build) => {
  expect(await replayed(build(from(start)))).toBeUndefined();
});

test('a revert of a merge is replayed, with the files that it deletes', async () => {
  const r = from('v4').commit({ ...rates(3, 5), 'tests/fee.test.js': 'check(5);\n' });
  revert(r.git('switch', 'main').git('merge', '--no-ff', 'work').branch('undo'), '-m', '1', 'HEAD');
  expect(await replayed(r)).toEqual({ text: text(3, 4) });
  expect(await replayed(r, 'tests/fee.test.js')).toEqual({ text: undefined });
});

test('a revert follows a file that was renamed since', async () => {
  const r = from('v4').git('switch', 'main').git('mv', PATH, 'src/prices.js').commit().branch('undo');
  expect(await replayed(revert(r, 'v4'), 'src/prices.js')).toEqual({ text: text(3, 1) });
});

test('taking back a commit of tests alone is deleting them', async () => {
  const r = from('v4').git('switch', 'main').commit({ 'tests/fee.test.js': 'check(4);\n' }).branch('undo');
  expect(await replayed(revert(r, 'HEAD'), 'tests/fee.test.js')).toBeUndefined();
});
