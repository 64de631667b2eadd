import { afterAll, beforeAll, describe, test } from 'vitest';
import { callOf, caseLines, readCase } from '../support/cases.ts';
import { type Scene, scene, warmth } from '../support/scene.ts';

/** Makes a test of each line in cases/. `check` gets the case, and its hook call with and without the resident's cache. */
export function eachCase(check) {
  const lines = caseLines();
  describe.each([...new Set(lines.map(({ world }) => world))])('in the world %s', (world) => {
    let here: Scene;
    let cache: ReturnType<typeof warmth>;
    afterAll(() => cache.store.close());
    beforeAll(async () => {
      here = scene(world);
      cache = warmth(here);
      await here.fire('SessionStart', { source: 'startup' });
    });

    test.each(lines.filter((line) => line.world === world))('$at $line', ({ line }) => {
      const given = readCase(line, here.dir, here.home);
      const fire = (shared?) => {
        // A warning that is given only once is due again in each call.
        here.repo.put({ '.git/strut-push-reminders': null });
        return here.fire('PreToolUse', callOf(given, here.dir), shared);
      };
      return check(given, { warm: () => fire(cache), cold: () => fire() });
    });
  });
}
