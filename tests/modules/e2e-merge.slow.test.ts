import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bashStep, runClient, writeStep } from '../support/real-client.ts';
import { scene } from '../support/scene.ts';
import { installedHome, put, scratchDir } from '../support/scratch.ts';
import { worlds } from '../support/worlds.ts';

const SUMS = 'export const total = (xs) => xs.reduce((a, b) => a + b, 0);\n';

test('in the real client a marker opens no merge, strut verify does, and an edit closes it again', async () => {
  const { dir, home } = scene((at) => worlds.ready(at).put({ 'src/cart.js': SUMS }), await installedHome());
  put(home, { '.claude/strut/policy.yml': 'gates: { proof: off }\n' });
  const bin = put(scratchDir(), { gh: '#!/bin/sh\necho merged\n' });
  chmodSync(`${bin}/gh`, 0o755);
  const merge = bashStep(`${bin}/gh pr merge --squash`);
  const script = [
    bashStep('touch e2e.passed'),
    merge,
    bashStep('strut verify test'),
    merge,
    writeStep(`${dir}/src/later.js`, 'export const later = 1;\n'),
    merge,
  ];
  const { results } = await runClient({ home, cwd: dir, script });
  expect(results.map(({ isError }) => isError)).toEqual([false, true, false, false, false, true]);
  expect(results[3].text).toContain('merged');
  expect(results[5].text).toMatch(/\[e2e-merge\].*last run on other code/);
});
