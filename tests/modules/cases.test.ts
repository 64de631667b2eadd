import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { callOf, caseLines, readCase } from '../support/cases.ts';
import { scene, warmth } from '../support/scene.ts';

const lines = caseLines();

describe.each([...new Set(lines.map(({ world }) => world))])('in the world %s', (world) => {
  let here;
  let warm;
  afterAll(() => warm.store.close());
  beforeAll(async () => {
    here = scene(world);
    warm = warmth(here);
    await here.fire('SessionStart', { source: 'startup' });
  });

  test.each(lines.filter((line) => line.world === world))('$at $line', async ({ line }) => {
    const given = readCase(line, here.dir, here.home);
    const cold = await here.fire('PreToolUse', callOf(given, here.dir));
    expect(await here.fire('PreToolUse', callOf(given, here.dir), warm)).toEqual(cold);
    const { decision, gates, text } = cold;
    if (given.stop) {
      expect(['deny', 'ask']).toContain(decision);
      expect(gates, text).toContain(given.stop);
    } else {
      expect(decision, text).toBe('pass');
    }
  });
});
