import { beforeAll, describe, expect, test } from 'vitest';
import { callOf, caseLines, readCase } from './support/cases.ts';
import { scene } from './support/scene.ts';

const lines = caseLines();

describe.each([...new Set(lines.map(({ world }) => world))])('in the world %s', (world) => {
  let here;
  beforeAll(async () => {
    here = scene(world);
    await here.fire('SessionStart', { source: 'startup' });
  });

  test.each(lines.filter((line) => line.world === world))('$at $line', async ({ line }) => {
    const given = readCase(line, here.dir, here.home);
    const { decision, gates, text } = await here.fire('PreToolUse', callOf(given, here.dir));
    if (given.stop) {
      expect(['deny', 'ask']).toContain(decision);
      expect(gates, text).toContain(given.stop);
    } else {
      expect(decision, text).toBe('pass');
    }
  });
});
