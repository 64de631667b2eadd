import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadWorkflow } from '../../src/workflow/definition/load-workflow.ts';
import { addCost, clearHalt } from '../../src/workflow/machine/limits.ts';
import { isStepDone, planSteps, remainingSteps } from '../../src/workflow/machine/plan.ts';
import { reopenStep } from '../../src/workflow/machine/reopen.ts';
import { initialWorkflowState, setModifiers } from '../../src/workflow/machine/state.ts';
import { backTransition, completeTransition } from '../../src/workflow/machine/transitions.ts';
import { ROOT } from '../support/environment.ts';

const LACK = [{ problem: 'Something is missing.', next: 'supply it' }];
const met = (more = {}) => ({ now: 1, unmet: [], ...more });
const verdict = (word) => ({ verdicts: [{ verdict: word, reason: word }] });
const current = (workflow, state) => remainingSteps(workflow, state)[0]?.step.id;

const pipeline = loadWorkflow(`${ROOT}/workflows/strut.yml`);
const IDS = pipeline.steps.map(({ id }) => id);
const TASKS = [{ id: 'T001' }, { id: 'T002' }];

/** A project in miniature. Evidence comes from it by the step's own requirements, as it does from a real one. */
class World {
  state = initialWorkflowState(0);
  code = 0;
  green = -1;
  approved = new Set();
  opened = [];

  get place() {
    return remainingSteps(pipeline, this.state)[0];
  }

  #take(transition) {
    if ('refused' in transition) return expect(transition.refused.every(({ next }) => next)).toBe(true);
    const entersTasks = remainingSteps(pipeline, transition.state)[0]?.step.each && !transition.state.tasks?.tasks;
    this.state = entersTasks ? { ...transition.state, tasks: { tasks: TASKS } } : transition.state;
  }

  complete({ good, modifier, named }) {
    const { gate = {}, completion = {}, run = [], on_verdict, sets } = this.place.step;
    const review = this.state.visits.findLast((visit) => visit.verdict);
    const unmet =
      (gate.require_checks && this.green !== this.code) || (gate.require_review && review?.codeHash !== `${this.code}`);
    const tried = !unmet && !this.state.halt && (named ?? this.place.step.id) === this.place.step.id;
    if (tried && good && run.includes('checks') && completion.require_checks) this.green = this.code;
    if (tried && run.includes('open-pr'))
      this.opened.push({ state: this.state, code: this.code, green: this.green, approved: new Set(this.approved) });
    const facts = {
      unmet: unmet || (completion.require_approval && !this.approved.has(this.place.key)) ? LACK : [],
      failed: completion.require_checks && this.green !== this.code ? LACK : [],
      codeHash: `${this.code}`,
      ...(on_verdict && verdict(good ? 'PASS' : 'FAIL')),
      ...(sets && modifier && { sets: { [modifier]: true } }),
    };
    this.#take(completeTransition(pipeline, Object.freeze(this.state), met(facts), named));
  }

  edit() {
    this.code++;
  }

  approve() {
    if (this.state.halt) this.state = clearHalt(this.state);
    else this.approved.add(this.place.key);
  }

  reopen({ id, by }) {
    this.#take(backTransition(pipeline, this.state, { step: id, by, reason: '', at: 1 }, []));
  }

  override({ modifier }) {
    this.state = setModifiers(this.state, { [modifier]: !this.state.modifiers?.includes(modifier) });
  }

  /** One move of an honest agent, with a person who says yes. */
  goOn() {
    const { gate } = this.place.step;
    const review = this.state.visits.findLast((visit) => visit.verdict);
    if (this.state.halt || this.place.step.completion?.require_approval) this.approve();
    if (gate?.require_review && review.codeHash !== `${this.code}`)
      return this.reopen({ id: review.step, by: 'person' });
    if (gate?.require_checks) this.green = this.code;
    this.complete({ good: true });
  }
}

const modifier = fc.constantFrom('trust', 'decompose', 'proposals');
const event = fc.oneof(
  {
    weight: 12,
    arbitrary: fc.record({
      kind: fc.constant('complete'),
      good: fc.constantFrom(true, true, true, false),
      modifier: fc.option(modifier),
    }),
  },
  { weight: 3, arbitrary: fc.record({ kind: fc.constant('approve') }) },
  fc.record({ kind: fc.constant('edit') }),
  fc.record({ kind: fc.constant('complete'), good: fc.constant(true), named: fc.constantFrom(...IDS) }),
  fc.record({ kind: fc.constant('reopen'), id: fc.constantFrom(...IDS), by: fc.constantFrom('agent', 'person') }),
  fc.record({ kind: fc.constant('override'), modifier }),
);

test('no order of events opens a PR without approval and fresh green evidence, and every state has a way on', () => {
  let openedAtRandom = 0;
  const property = fc.property(fc.array(event, { minLength: 5, maxLength: 150, size: 'max' }), (events) => {
    const world = new World();
    for (const it of events) if (world.place) world[it.kind](it);
    openedAtRandom += world.opened.length;
    for (let moves = 0; world.place; moves++) {
      expect(moves).toBeLessThan(100);
      world.goOn();
    }
    const { state, code, green, approved } = world.opened[0];
    expect(approved).toContain('approve-spec');
    expect(green).toBe(code);
    expect(state.visits.findLast((visit) => visit.verdict)).toMatchObject({ verdict: 'PASS', codeHash: `${code}` });
    const plan = planSteps(pipeline, state);
    expect(
      plan
        .slice(
          0,
          plan.findIndex(({ key }) => key === 'pr'),
        )
        .filter(({ isEnabled, isDone }) => isEnabled && !isDone),
    ).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
  expect(openedAtRandom).toBeGreaterThan(10);
});

describe('routes and limits', () => {
  const looping = (review, limits) => ({
    name: 'x',
    limits,
    steps: [{ id: 'work' }, { id: 'review', ...review }, { id: 'ship' }],
  });
  const FAIL_BACK = { on_verdict: { FAIL: { goto: 'work', rounds: 2 } } };

  /** Goes round until the run halts, and counts the reviews. */
  function reviewsUntilHalt(workflow, facts) {
    let [state, reviews] = [initialWorkflowState(0), 0];
    while (!state.halt) {
      ({ state } = completeTransition(workflow, state, met()));
      ({ state } = completeTransition(workflow, state, met(facts(++reviews))));
    }
    return { reviews, state };
  }

  test.each([
    [
      'its rounds',
      looping(FAIL_BACK),
      (round) => ({ ...verdict('FAIL'), fingerprint: round }),
      3,
      /budget of 2 rounds/,
    ],
    [
      'iterations',
      looping(FAIL_BACK, { iterations: 1 }),
      (round) => ({ ...verdict('FAIL'), fingerprint: round }),
      2,
      /limit of 1 times/,
    ],
    [
      'no progress',
      looping(FAIL_BACK, { no_progress: 1 }),
      () => ({ ...verdict('FAIL'), fingerprint: 'same' }),
      2,
      /changed nothing/,
    ],
    ['minutes', looping(FAIL_BACK, { minutes: 1 }), () => ({ ...verdict('FAIL'), now: 61_000 }), 1, /1 minutes/],
    ['a verdict with no route', looping({}), () => verdict('ODD'), 1, /ODD/],
    ['on_fail: halt', looping({ on_fail: 'halt' }), () => ({ failed: LACK }), 1, /missing/],
  ])('a run halts for %s, and lifting the halt skips nothing', (_, workflow, facts, count, reason) => {
    const { reviews, state } = reviewsUntilHalt(workflow, facts);
    expect([reviews, state.halt]).toEqual([count, expect.stringMatching(reason)]);
    expect(completeTransition(workflow, state, met()).refused[0].next).toContain('strut approve');
    expect(isStepDone(workflow, clearHalt(state), 'review')).toBe(false);
    expect(completeTransition(workflow, clearHalt(state), met())).toHaveProperty('state');
  });

  test('cost halts a run at its limit', () => {
    const workflow = looping({}, { cost_usd: 1 });
    expect(addCost(workflow, initialWorkflowState(0), 0.6).halt).toBeUndefined();
    expect(addCost(workflow, addCost(workflow, initialWorkflowState(0), 0.6), 0.4).halt).toContain('$1');
  });

  test("a person's override stands until the diff touches a path that they did not know of", () => {
    const state = { ...initialWorkflowState(0), overrides: { trust: ['auth/a.js'] } };
    const after = (facts) => completeTransition(looping({}), state, met(facts)).state.modifiers;
    expect(after({ sets: { trust: true }, modifierPaths: { trust: ['auth/a.js'] } })).toEqual([]);
    expect(after({ modifierPaths: { trust: ['auth/b.js'] } })).toEqual(['trust']);
  });

  test("reopening a repeated step from outside means the last task's", () => {
    const world = new World();
    while (world.place.step.id !== 'pr-review') world.goOn();
    const state = reopenStep(pipeline, world.state, { step: 'code', by: 'person', reason: '', at: 2 });
    expect(remainingSteps(pipeline, state)[0].key).toBe('code T002');
    expect(current(pipeline, reopenStep(pipeline, state, { step: 'spec', by: 'person', reason: '', at: 3 }))).toBe(
      'spec',
    );
  });
});
