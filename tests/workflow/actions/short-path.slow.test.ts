import { expect, test } from 'vitest';
import { DIRECT_TESTS, type Findings } from '../../support/played-agents.ts';
import { must, statusOf } from '../../support/running-workflow.ts';
import { completedIn, editing, PlayedRun, runAt } from './played-run.ts';

const SMALL = { small: true };
const agentsAt = async (run: PlayedRun) => (await run.next()).agents.map(({ name }) => name);

test.each([
  ['', 'approve-spec branch tests code review commit build pr'],
  ['--full', 'intent spec spec-review approve-spec branch tests code review commit build pr pr-review truth'],
])('a small change that is started with %j takes its steps, by what strut prints', async (flags, steps) => {
  const run = new PlayedRun(SMALL, DIRECT_TESTS);
  const printed = await run.follow(`strut-workflow start strut ${flags} --change 'Cancel an order'`);
  expect(completedIn(printed).join(' ')).toBe(`scan classification ${steps}`);
  expect(run.gh.pulls).toHaveLength(1);
});

test.each<[string, Findings, number]>([
  ['a trust signal', { ...SMALL, trust: true }, 1],
  ['two layers', { ...SMALL, decompose: true }, 1],
  ['a large estimate', SMALL, 51],
])('a spec that the scanner drafted is written again after %s', async (_, findings, lines) => {
  const run = await new PlayedRun(findings, DIRECT_TESTS).start();
  run.quirks['strut-scanner'] = editing((text) => text.replace('"source_lines":1', `"source_lines":${lines}`));
  expect(await run.until('approve-spec')).toEqual(['scan', 'classification', 'intent', 'spec', 'spec-review']);
  expect((await run.next()).modifiers).not.toContain('short');
});

const LARGE = Array.from({ length: 60 }, (_, n) => `export const n${n} = ${n};\n`).join('');

test.each([
  ['is large', { 'src/rates.js': LARGE }, []],
  ['touches a trust path', { 'src/auth/session.js': 'export const user = 1;\n' }, ['strut-security-reviewer']],
])('a diff that %s gets every later step, and keeps its approval', async (_, more, reviewers) => {
  const run = await runAt('code', SMALL);
  run.quirks['strut-implementer'] = (writes) => ({ ...writes, ...more });
  expect(await run.until('review')).toEqual(['code']);
  expect(await agentsAt(run)).toEqual(['strut-scope-reviewer', 'strut-criteria-reviewer', ...reviewers]);
  expect((await statusOf(run)).steps).toContainEqual(expect.objectContaining({ id: 'pr-review', state: 'pending' }));
});

test.each([[[]], [['--to', 'spec']], [['--to', 'intent']]])(
  'a rejection of the drafted spec (%j) goes to the scanner, and its words to every later agent',
  async (target) => {
    const run = await runAt('approve-spec', SMALL);
    const reason = `Say "who" may; it's unclear`;
    expect(await must(run.person('reject', ...target, '--reason', reason))).toContain('The run is at step scan.');
    expect(await must(run.type('strut-workflow next'))).toContain(`Sent back here by the person: ${reason}`);
    run.quirks['strut-scanner'] = editing((text) => text.replace('a customer cancels', 'its owner cancels'));
    expect(await run.until('tests')).toEqual(['scan', 'classification', 'approve-spec', 'branch']);
    expect(await must(run.type('strut-workflow next'))).toContain(`The person said earlier: ${reason}`);
  },
);

test('the person can ask for the full path at the approval', async () => {
  const run = await runAt('approve-spec', SMALL);
  expect(await must(run.person('approve', '--set', 'full'))).toContain('Next: run `strut-workflow next`');
  run.quirks['strut-spec-writer'] = editing((text) => text.replace('a customer cancels', 'its owner cancels'));
  expect(await run.until('approve-spec')).toEqual(['intent', 'spec', 'spec-review']);
  expect((await run.next()).state).toBe('person');
});
