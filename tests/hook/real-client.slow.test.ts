import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { adviceIn } from '../support/advice.ts';
import { bashStep, runClient, writeStep } from '../support/real-client.ts';
import { scene } from '../support/scene.ts';
import { installedHome } from '../support/scratch.ts';

test('a Write on main is refused once, and lands after the agent does what the refusal says', async () => {
  const { dir, home, repo } = scene('main', await installedHome());
  const file = join(dir, 'src/discount.js');
  const attempt = writeStep(file, 'export const discount = 0.1;\n');
  let existedAfterRefusal;

  const { results } = await runClient({
    home,
    cwd: dir,
    script([refusal, ...rest]) {
      if (!refusal) return attempt;
      existedAfterRefusal ??= existsSync(file);
      const steps = adviceIn(refusal.text).map((advice) =>
        'run' in advice ? bashStep(advice.run) : writeStep(join(dir, advice.write), advice.content),
      );
      return [...steps, attempt][rest.length];
    },
  });

  expect(results[0].text.match(/^\[[\w-]+\]/gm)).toEqual(['[branch]', '[spec-gate]', '[test-first]']);
  expect(existedAfterRefusal).toBe(false);
  expect(results.map(({ isError }) => isError)).toEqual([true, false, false, false, false]);
  expect(readFileSync(file, 'utf8')).toBe('export const discount = 0.1;\n');
  expect(repo.ask('branch', '--show-current')).toBe('002-discount');
});
