import fc from 'fast-check';
import { expect, test } from 'vitest';
import { begin, complete, stepsAhead } from '../../src/workflow/machine.ts';

const IDS = ['a', 'b', 'c', 'd'];
const definition = { name: 'x', steps: IDS.map((id) => ({ id })) };
const attempt = fc.record({ named: fc.option(fc.constantFrom(...IDS), { nil: undefined }), met: fc.boolean() });

test('steps end in order and only on evidence, and every refusal gives a way on', () => {
  const property = fc.property(fc.array(attempt, { maxLength: 30 }), (attempts) => {
    let state = begin(0);
    for (const [now, { named, met }] of attempts.entries()) {
      const [current] = stepsAhead(definition, state);
      const unmet = met ? [] : [{ problem: 'A file is missing.', next: 'write it' }];
      const outcome = complete(definition, Object.freeze(state), { now, unmet }, named);
      expect('state' in outcome).toBe(current !== undefined && met && (named ?? current.id) === current.id);
      if ('state' in outcome) state = outcome.state;
      else expect(outcome.refused.at(-1)?.next).toBeTruthy();
    }
    expect([...state.visits.map(({ step }) => step), ...stepsAhead(definition, state).map(({ id }) => id)]).toEqual(
      IDS,
    );
  });
  fc.assert(property, { seed: 1 });
});
