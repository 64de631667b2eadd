import { expect, test } from 'vitest';
import { DIRECT_TESTS, FAIL, specFiles, type Writes } from '../../support/played-agents.ts';
import { must } from '../../support/running-workflow.ts';
import { KINDS, type Kind, SHOP_FILES, specOfKind } from '../../support/task-kinds.ts';
import { completedIn, editing, PlayedRun } from './played-run.ts';

const START = "strut-workflow start strut --change 'Tidy up'";
const SPEC = 'specs/002-tidy-up';
/** No test covers a price this high. */
const FREE_TIP = { 'src/tip.js': 'export function tip(price) {\n  return price > 99 ? 0 : price / 10;\n}\n' };

function runOfKind(kind: Kind): PlayedRun {
  const run = new PlayedRun({ small: true }, { ...DIRECT_TESTS, ...SHOP_FILES });
  const { spec, tasks } = specOfKind(kind, SPEC);
  run.quirks['strut-scanner'] = (writes) => ({ ...writes, ...spec, ...tasks });
  run.quirks['strut-implementer'] = run.quirks['strut-test-writer'] = () => KINDS[kind].writes;
  return run;
}

async function runOfKindAt(kind: Kind, step: string): Promise<PlayedRun> {
  const run = await runOfKind(kind).start('Tidy up');
  await run.until(step);
  return run;
}

test.each<[Kind, string, string, string]>([
  ['docs', 'code', '002-tidy-up', 'needs no test'],
  ['tests', 'add-tests', '002-tidy-up', 'tests/tip.test.js:5 | passed'],
  ['refactor', 'refactor', 'refactor/002-tidy-up', 'needs no test'],
])('a [%s] task reaches a pull request by what strut prints', async (kind, step, branch, traced) => {
  const run = runOfKind(kind);
  const printed = await run.follow(START);
  expect(completedIn(printed).join(' ')).toBe(`scan classification approve-spec branch ${step} review commit build pr`);
  expect(printed.join('\n')).not.toContain('fails without');
  expect(run.gh.pulls).toMatchObject([{ headRefName: branch, body: expect.stringContaining(traced) }]);
  const pushed = run.repo.ask('diff', '--name-only', 'main', `origin/${branch}`, ':!specs');
  expect(pushed.split('\n')).toEqual(Object.keys(KINDS[kind].writes));
});

test.each<[Kind, string]>([
  ['tests', 'add-tests'],
  ['refactor', 'refactor'],
])('a failed review of a [%s] task goes back to %s, with its findings', async (kind, step) => {
  const run = await runOfKindAt(kind, 'review');
  run.quirks['strut-criteria-reviewer'] = editing(() => JSON.stringify(FAIL));
  await run.work();
  await run.complete();
  expect(await run.next()).toMatchObject({
    step,
    inputs: expect.arrayContaining(['.pipeline/review.strut-criteria-reviewer.json']),
  });
});

test.each<[Kind, string, string, string]>([
  ['tests', 'add-tests', 'strut-test-writer', 'src/tip.js changed during step add-tests'],
  ['docs', 'code', 'strut-implementer', 'may not change the behaviour of src/tip.js'],
])('a [%s] task cannot change behaviour, and is not told that a test would let it', async (kind, step, agent, why) => {
  const run = await runOfKindAt(kind, step);
  const write = await run.writeAs(agent, 'src/tip.js', FREE_TIP['src/tip.js']);
  expect(write).toMatchObject({ decision: 'deny', gates: ['workflow-gate'] });
  await run.work();
  run.repo.put(FREE_TIP);
  await expect(run.complete()).rejects.toThrow(why);
});

test('rejecting a first task that skipped its tests reopens the step that did its work', async () => {
  const run = await new PlayedRun({ decompose: true }, { ...DIRECT_TESTS, ...SHOP_FILES }).start('Tidy up');
  const { spec, tasks } = specOfKind('docs', SPEC);
  run.quirks['strut-spec-writer'] = () => ({ ...spec, ...tasks });
  run.quirks['strut-implementer'] = () => KINDS.docs.writes;
  await run.until('first-task');
  expect(await must(run.person('reject', '--reason', 'Say more'))).toContain('The run is at step code.');
});

test('a [refactor] task cannot break a test', async () => {
  const run = await runOfKindAt('refactor', 'refactor');
  run.quirks['strut-implementer'] = () => ({
    'src/tax.js': 'export const tax = (price) => price / 2;\n',
    'tests/tax.test.js': "import test from 'node:test';\n\ntest('is a fifth', () => {});\n",
  });
  await run.work();
  expect(await run.complete()).toMatchObject({ outcome: 'sent back', why: expect.stringContaining('is a fifth') });
});

test('a [docs] task cannot change behaviour, though an earlier task has given the branch its test', async () => {
  const run = await new PlayedRun({ small: true }, { ...DIRECT_TESTS, ...SHOP_FILES }).start('Tidy up');
  const tasks = `${SPEC}/tasks.md`;
  const withDocsTask = (writes: Writes) => ({ ...writes, [tasks]: `${writes[tasks]}- [ ] T002 [docs] Describe it\n` });
  run.quirks['strut-scanner'] = withDocsTask;
  await run.until('commit');
  await run.complete();
  run.quirks['strut-implementer'] = () => KINDS.docs.writes;
  await run.work();

  const refusal = 'Task T002 is tagged [docs], so it may not change the behaviour of src/tip.js.';
  expect((await run.writeAs('strut-implementer', 'src/tip.js', FREE_TIP['src/tip.js'])).text).toContain(refusal);
  run.repo.put(FREE_TIP);
  const { stderr } = await run.type('strut-workflow complete code');
  expect(stderr).toContain(refusal);
  await must(run.type(/Next: run `(.*?)`/.exec(stderr)?.[1] ?? stderr));
  await run.until('finished');
  expect(run.repo.ask('diff', '--name-only', 'main', '@{upstream}', 'src')).toBe('src/cancel.js\nsrc/tax.js');
});

test('a refactoring may follow the task that adds behaviour, and may not come before it', async () => {
  const run = await new PlayedRun({ small: true }, { ...DIRECT_TESTS, ...SHOP_FILES }).start('Tidy up');
  const tasks = `${SPEC}/tasks.md`;
  const feature = specFiles({ spec: SPEC, decompose: false, mustNever: [] })[tasks];
  const refactoring = '- [ ] T002 [refactor] Rename tax to vat\n';
  run.quirks['strut-scanner'] = (writes) => ({ ...writes, [tasks]: refactoring + feature });
  await run.work();
  await expect(run.complete()).rejects.toThrow('Task T002 is a refactoring, and comes before');

  run.quirks['strut-scanner'] = (writes) => ({ ...writes, [tasks]: feature + refactoring });
  await run.until('refactor');
  run.quirks['strut-implementer'] = () => KINDS.refactor.writes;
  await run.until('finished');
  expect(run.gh.pulls).toMatchObject([{ headRefName: '002-tidy-up' }]);
});
