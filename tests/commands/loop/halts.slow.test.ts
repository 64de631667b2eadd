import { once } from 'node:events';
import { expect, test } from 'vitest';
import { acceptPolicy } from '../../support/accept.ts';
import { Scene } from '../../support/scene.ts';
import { CAREFUL, FAIL, NOT_READY, PASS, SOURCE, SPEC, says, UNCLEAR, workOf } from './agents.ts';
import { PlayedLoop } from './played-loop.ts';
import { DOCUMENTS } from './shop.ts';

const halted = (why: string) => ({ state: 'halted', why: expect.stringContaining(why) });
const AT_SPEC = { loop: { require_human_gates: ['spec' as const] } };
const AT_PLAN = { loop: { require_human_gates: ['plan' as const] } };

test('NEEDS CLARIFICATION halts with its question, which an edit to the documents answers', async () => {
  const loop = new PlayedLoop(AT_SPEC);
  loop.quirks.specify = (brief) =>
    loop.read(`${brief.cwd}/.pipeline/source/PRD.md`).includes('refund')
      ? undefined
      : { [`${brief.spec}/spec.md`]: `${SPEC}\n[NEEDS CLARIFICATION: Is it refunded?]\n`, ...says(brief, UNCLEAR) };
  const halt = await loop.start();
  expect(halt).toMatchObject(halted('Is it refunded?'));
  expect(loop.read(halt.report)).toContain(halt.resume);
  expect(await loop.resume()).toMatchObject(halted('Is it refunded?'));
  expect(loop.stages).toEqual(['specify']);

  loop.repo.put({ [`${DOCUMENTS}/PRD.md`]: `${SOURCE}\nThere is no refund.\n` });
  expect(await loop.follow(halt)).toMatchObject({ state: 'waiting' });
});

test('a NEEDS CLARIFICATION that the specifier leaves in the spec without owning up gets no further', async () => {
  const loop = new PlayedLoop();
  loop.quirks.specify = (brief) => ({
    ...workOf(brief),
    [`${brief.spec}/spec.md`]: `${SPEC}\n[NEEDS CLARIFICATION: Refund?]\n`,
  });
  expect((await loop.start()).why).toMatch(/NEEDS.CLARIFICATION/);
  expect(new Set(loop.stages)).toEqual(new Set(['specify']));
});

test.each(['BLOCKED: The documents disagree.', 'QUESTION: Is it refunded?'])(
  '%j reaches the person and the report, and their answer reaches this agent and the later ones',
  async (call) => {
    const loop = new PlayedLoop(AT_PLAN);
    loop.replies.explore = [`I read the code.\n\n${call}`];
    const halt = await loop.start();
    expect(halt).toMatchObject({ state: 'halted', why: call });
    expect(loop.read(halt.report)).toContain(call);

    expect(await loop.resume(halt.id, { reject: 'Follow the PRD.' })).toMatchObject({ state: 'waiting' });
    expect(loop.stages.slice(2)).toEqual(['explore', 'explore', 'plan', 'tasks']);
    expect(loop.calls[3]?.prompt).toContain(`${call}\nThe person sent the run back to this step: Follow the PRD.`);
    expect(loop.calls[5]?.prompt).toContain('The person said earlier, and it still holds:\n- Follow the PRD.');
  },
);

test('a resume takes its gates, models and limits from the policy as it now is', async () => {
  const loop = new PlayedLoop(AT_SPEC);
  const gate = await loop.start();
  const settings = { require_human_gates: ['spec', 'plan'], models: { plan: 'opus' }, cost_ceiling_usd: 2 };
  loop.repo.put({ '.strut.yml': JSON.stringify({ checks: { test: 'node --test' }, loop: settings }) });
  await acceptPolicy(new Scene(loop.repo, loop.home));
  expect(await loop.follow(gate)).toMatchObject({ state: 'waiting', why: expect.stringContaining('plan.md') });
  expect(loop.calls.find(({ stage }) => stage === 'plan')).toMatchObject({ model: 'opus', budgetUsd: 1.25 });
});

test('NOT_READY halts, and going on has the spec written again', async () => {
  const loop = new PlayedLoop(AT_PLAN);
  loop.quirks['spec-review'] = (brief) => says(brief, NOT_READY);
  const halt = await loop.start();
  expect(halt).toMatchObject(halted('NOT_READY'));

  loop.quirks = {};
  expect(await loop.follow(halt)).toMatchObject({ state: 'waiting' });
  expect(loop.stages.slice(0, 4)).toEqual(['specify', 'spec-review', 'specify', 'spec-review']);
  expect(loop.calls[2]?.prompt).toContain(NOT_READY.summary);
});

test('max_iterations halts a review that never passes', async () => {
  const loop = new PlayedLoop({ loop: { max_iterations: 1 } });
  loop.quirks.review = (brief) => says(brief, FAIL);
  const halt = await loop.start();
  expect(halt).toMatchObject(halted('limit of 1'));
  expect([loop.stages.filter((stage) => stage === 'fix').length, loop.pushed]).toEqual([1, []]);

  loop.quirks = { fix: () => ({ 'src/cancel.js': `// Shipped orders stay.\n${CAREFUL}` }) };
  expect(await loop.follow(halt)).toMatchObject({ state: 'finished' });
});

test('a fix that changes nothing halts', async () => {
  const loop = new PlayedLoop();
  loop.quirks.fix = () => ({});
  const halt = await loop.start();
  expect(halt).toMatchObject(halted('changed nothing'));
  expect(loop.stages.slice(-4)).toEqual(['code', 'review', 'review', 'fix']);

  loop.quirks = {};
  expect(await loop.follow(halt)).toMatchObject({ state: 'finished' });
});

test('the cost ceiling halts, and what was paid for is kept', async () => {
  const loop = new PlayedLoop({ loop: { cost_ceiling_usd: 0.7, ...AT_PLAN.loop } });
  const halt = await loop.start();
  expect(halt).toMatchObject({ ...halted('$0.7'), usd: 0.75 });
  expect(await loop.follow(halt)).toMatchObject({ state: 'waiting', usd: 1.25 });
  expect(loop.stages).toEqual(['specify', 'spec-review', 'explore', 'plan', 'tasks']);
  expect(loop.calls.map(({ budgetUsd }) => budgetUsd.toFixed(2))).toEqual(['0.70', '0.45', '0.20', '0.70', '0.45']);
});

test('the time limit ends an agent that hangs, and a raised limit counts from the resume', async () => {
  const loop = new PlayedLoop({ loop: { max_minutes: 0.01, ...AT_SPEC.loop } });
  loop.quirks.specify = async (_, { signal }) => {
    if (!signal.aborted) await once(signal, 'abort');
    return 'was interrupted';
  };
  const halt = await loop.start();
  expect(halt).toMatchObject(halted('0.01 minutes'));

  loop.quirks = {};
  loop.repo.put({ '.strut.yml': loop.read('.strut.yml').replace('0.01', '10') });
  // A higher limit loosens the policy, so it counts only once a person accepts it.
  await acceptPolicy(new Scene(loop.repo, loop.home));
  const resumed = await loop.follow(halt);
  expect(resumed, resumed.why).toMatchObject({ state: 'waiting' });
});

test('a failing client is tried again within bounds, and what it left is no verdict', async () => {
  const loop = new PlayedLoop();
  loop.quirks.review = () => 'API Error: 429 rate limit';
  const stop = await loop.start();
  expect(stop).toMatchObject({ state: 'stopped', why: expect.stringMatching(/3 times at review.*429/) });
  expect([loop.stages.slice(-4), loop.pushed]).toEqual([['code', 'review', 'review', 'review'], []]);

  const failures = ['timed out', 'API Error: 529'];
  loop.quirks.review = (brief) => failures.shift() ?? says(brief, PASS);
  expect(await loop.follow(stop)).toMatchObject({ state: 'finished' });
  expect(loop.stages).not.toContain('fix');
});

test("Ctrl-C during a step's checks does not pay its agent again", async () => {
  const loop = new PlayedLoop({ loop: { cost_ceiling_usd: 1.6 } });
  loop.onCheckOutput = () => loop.interrupt();
  const stop = await loop.start();
  expect([stop.state, loop.stages.at(-1)]).toEqual(['stopped', 'tests']);

  loop.onCheckOutput = () => {};
  await loop.follow(stop);
  expect(loop.stages.slice(-3)).toEqual(['tasks', 'tests', 'code']);
});

test('red tests spend nothing, and the loop goes on once they are fixed and committed', async () => {
  const loop = new PlayedLoop({ ...AT_SPEC, files: { 'src/util.js': 'throw new Error();\n' } });
  const stop = await loop.start();
  expect(stop).toMatchObject({ state: 'stopped', usd: 0, why: expect.stringContaining('before any change') });
  expect(loop.calls).toEqual([]);

  loop.repo.commit({ 'src/util.js': 'export {};\n' });
  const gate = await loop.follow(stop);
  expect(gate).toMatchObject({ state: 'waiting' });
  expect(loop.read(gate.report)).toMatch(new RegExp(`Base commit +\\| ${loop.repo.ask('rev-parse', 'HEAD')}`));
});
