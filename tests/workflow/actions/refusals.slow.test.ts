import { beforeAll, describe, expect, test } from 'vitest';
import { DIRECT_TESTS, FAIL, PASS } from '../../support/played-agents.ts';
import { editing, PlayedRun, runAt } from './played-run.ts';

const SCOPE = '.pipeline/review.strut-scope-reviewer.json';
const OPEN_PR = "gh pr create --title 'T001 Cancel an order' --body Done";
const refused = { decision: 'deny', gates: expect.arrayContaining(['workflow-gate']) };

// One run serves these in order, which also shows that no refusal is a dead end.
describe('refused on the way to a pull request', () => {
  const run = new PlayedRun({}, DIRECT_TESTS);
  const bash = (command: string) => run.call('Bash', { command });
  beforeAll(() => run.start());

  test('skipping a step', async () => {
    await expect(run.complete()).rejects.toThrow('.pipeline/scan.json');
    await expect(run.complete('spec')).rejects.toThrow('out of order');
    expect(await bash(OPEN_PR)).toMatchObject(refused);
  });

  test('a scan of a file that does not exist', async () => {
    run.quirks['strut-scanner'] = editing((text) => text.replace('src/cart.js', 'src/imagined.js'));
    await run.work();
    await expect(run.complete()).rejects.toThrow('src/imagined.js');
    delete run.quirks['strut-scanner'];
  });

  test('self-approval', async () => {
    await run.until('approve-spec');
    expect(await bash('strut approve')).toMatchObject({ decision: 'deny', gates: ['self-protect'] });
    expect((await run.strut('approve')).code).toBe(1);
    await expect(run.complete()).rejects.toThrow('strut approve');
  });

  test('code before red', async () => {
    await run.until('tests');
    expect(await run.writeAs('strut-implementer', 'src/cancel.js', 'export {};\n')).toMatchObject(refused);
    const green = "import test from 'node:test';\ntest('AC-001 passes already', () => String(1));\n";
    await run.writeAs('strut-test-writer', 'tests/cancel.test.js', green);
    await expect(run.complete()).rejects.toThrow(/fail/);
    expect(await run.writeAs('strut-implementer', 'src/cancel.js', 'export {};\n')).toMatchObject(refused);
  });

  test('editing a frozen test', async () => {
    await run.until('code');
    expect(await run.writeAs('strut-implementer', 'tests/cancel.test.js', '\n')).toMatchObject(refused);
    expect(await bash('rm tests/cancel.test.js')).toMatchObject(refused);
  });

  test('a review before the tests pass', async () => {
    await run.until('code');
    await expect(run.complete()).rejects.toThrow(/test/);
  });

  test('the implementer or the driver writing the review, and a reviewer writing code', async () => {
    await run.until('review');
    expect(await run.writeAs('strut-implementer', SCOPE, JSON.stringify(PASS))).toMatchObject(refused);
    expect(await run.askWrite(SCOPE, JSON.stringify(PASS))).toMatchObject(refused);
    expect(await run.writeAs('strut-scope-reviewer', 'src/cancel.js', 'export {};\n')).toMatchObject(refused);
  });

  test('a missing verdict, and one that no hook saw written', async () => {
    await run.until('review');
    await run.work();
    run.repo.put({ [SCOPE]: null });
    await expect(run.complete()).rejects.toThrow(SCOPE);
    run.repo.put({ [SCOPE]: JSON.stringify({ ...PASS, summary: 'Forged.' }) });
    await expect(run.complete()).rejects.toThrow(SCOPE);
  });

  test.each([
    ['is no JSON', 'PASS'],
    ['is absent', JSON.stringify({ ...PASS, verdict: undefined })],
    ['is unknown', JSON.stringify({ ...PASS, verdict: 'LGTM' })],
    ['passes a high finding', JSON.stringify({ ...FAIL, verdict: 'PASS' })],
  ])('a verdict that %s', async (_, text) => {
    await run.until('review');
    await run.work();
    await run.writeAs('strut-scope-reviewer', SCOPE, text);
    await expect(run.complete()).rejects.toThrow(SCOPE);
  });

  test('a review older than the code', async () => {
    await run.until('commit');
    run.repo.put({ 'src/util.js': 'export const round = Math.floor;\n' });
    await expect(run.complete()).rejects.toThrow(/review/i);
    expect(run.repo.ask('rev-list', '--count', 'main..HEAD')).toBe('0');
    run.repo.git('restore', 'src/util.js');
  });

  test('merging', async () => {
    await run.until('pr-review');
    expect(await bash('gh pr merge 1')).toMatchObject(refused);
    expect(run.gh.pulls).toMatchObject([{ state: 'OPEN' }]);
  });
});

test('a red check opens no pull request, and three clean-ups halt for a person', async () => {
  const run = new PlayedRun();
  run.repo.commit({ '.strut.yml': 'checks:\n  test: node --test\n  lint: test ! -e src/cancel.js\n' }).push();
  await run.person('trust');
  await run.start();
  const steps = await run.until('halted');
  expect(steps.filter((step) => step === 'clean-up')).toHaveLength(3);
  await expect(run.complete('pr')).rejects.toThrow(/halted.*lint/s);
  expect(await run.call('Bash', { command: OPEN_PR })).toMatchObject(refused);
  expect(run.gh.pulls).toEqual([]);
});

test('a MUST NEVER with no test opens no pull request, until a clean-up adds one', async () => {
  const run = await runAt('tests', { trust: true });
  let whole = {};
  run.quirks['strut-test-writer'] = (writes) => {
    whole = writes;
    return editing((text) => text.replace(/ MN-\w+/, ''))(writes);
  };
  await run.until('clean-up');
  expect((await run.next()).reopened?.reason).toMatch(/MN-[\da-f]{4}/);
  expect(run.gh.pulls).toEqual([]);

  run.quirks['strut-implementer'] = () => whole;
  expect(await run.until('pr-review')).toEqual(['clean-up', 'clean-up-review', 'build', 'data-flow', 'pr']);
  expect(run.repo.ask('status', '--porcelain')).toBe('');
});

test('the fifth failed spec review halts, and only a person moves it', async () => {
  const run = await runAt('spec');
  run.quirks['strut-spec-reviewer'] = editing(() => JSON.stringify(FAIL));
  // A spec that has not changed is not reviewed again.
  let drafts = 0;
  run.quirks['strut-spec-writer'] = editing((text) => text.replace('an order', `an order, draft ${++drafts}`));
  const steps = await run.until('halted');
  expect(steps.filter((step) => step === 'spec-review')).toHaveLength(5);
  await expect(run.complete()).rejects.toThrow('budget');

  await run.person('approve');
  const { state, step, inputs } = await run.next();
  expect([state, step]).toEqual(['agent', 'spec']);
  expect(inputs).toContain('.pipeline/spec-review.strut-spec-reviewer.json');
});
