import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bashStep, runClient, writeStep } from '../support/real-client.ts';
import { scene } from '../support/scene.ts';
import { installedHome } from '../support/scratch.ts';
import type { ToolResult } from '../support/scripted-model.ts';

const FLOW = `name: planned
steps:
  - id: plan
    completion: { require_files: [docs/plan.md] }
  - id: build
    gate: { require_step: plan }
    completion: { require_files: [src/search.js] }
`;
const CODE = 'export const search = () => [];\n';

test('in the real client, an out-of-order write is refused, and `complete` unlocks it', async () => {
  const s = scene('ready', await installedHome());
  s.repo.put({ 'workflows/planned.yml': FLOW });
  const target = join(s.dir, 'src/search.js');
  const told = (results: ToolResult[], verb: string) =>
    new RegExp(`Next: ${verb} \`([^\`]+)\``).exec(results[1]?.text ?? '')?.[1] ?? 'false';
  let existedWhenRefused: boolean | undefined;

  const steps = [
    () => bashStep('strut-workflow start planned'),
    () => writeStep(target, CODE),
    (results: ToolResult[]) => {
      existedWhenRefused = existsSync(target);
      return bashStep(told(results, 'run'));
    },
    (results: ToolResult[]) => writeStep(join(s.dir, told(results, 'write')), 'Scan the list.\n'),
    (results: ToolResult[]) => bashStep(told(results, 'run')),
    () => writeStep(target, CODE),
    () => bashStep('strut-workflow complete build'),
  ];
  const { results } = await runClient({ home: s.home, cwd: s.dir, script: (seen) => steps[seen.length]?.(seen) });

  const transcript = results.map(({ text }) => text).join('\n---\n');
  const refused = results.flatMap(({ isError }, index) => (isError ? [index] : []));
  expect(refused, transcript).toEqual([1, 2]);
  expect(results[1]?.text).toMatch(/\[workflow-gate\] .*later step build/);
  expect(results[2]?.text).toContain('docs/plan.md, which is missing');
  expect(existedWhenRefused).toBe(false);
  expect(readFileSync(target, 'utf8')).toBe(CODE);
  expect(results[6]?.text).toContain('Workflow planned is finished');
});
