import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { approveStep } from '../../src/workflow/approvals.ts';
import { bashStep, runClient, writeStep } from '../support/real-client.ts';
import { asPerson, started } from '../support/running-workflow.ts';
import { scene } from '../support/scene.ts';
import { installedHome } from '../support/scratch.ts';
import { SPEC } from '../support/worlds.ts';

test.each([0, 1])(
  'a script that edits source on main and exits %i is reported, and its commit refused',
  async (code) => {
    const s = scene('main', await installedHome());
    s.repo.commit({
      'gen.cjs': `require('fs').appendFileSync('src/cart.js', 'total();\\n');\nprocess.exit(${code});\n`,
    });
    const script = ['node gen.cjs', 'git commit -am Generate', 'strut restore src/cart.js'].map(bashStep);
    const { results, requests } = await runClient({ home: s.home, cwd: s.dir, script });

    expect(JSON.stringify(requests)).toContain('src/cart.js changed while the command ran');
    expect(results[1]).toMatchObject({ isError: true, text: expect.stringContaining('cannot be committed here') });
    expect(results[2]?.text).toContain('A copy of what was there is in');
    expect(s.repo.ask('status', '--porcelain')).toBe('');
    expect(s.repo.ask('log', '--format=%s')).not.toContain('Generate');
  },
);

test('editing an approved spec reopens the step', async () => {
  const steps = [
    { id: 'spec', allow: { write: ['spec'] }, completion: { require_approval: ['spec'] } },
    { id: 'code' },
  ];
  const s = await started(scene('ready', await installedHome()), steps);
  await asPerson(s, approveStep);
  const script = [
    bashStep('strut-workflow complete spec'),
    writeStep(join(s.dir, 'src/a.js'), 'export const a = 1;\n'),
    bashStep("echo '- AC-002: Anything goes.' >> specs/001-cart/spec.md"),
    writeStep(join(s.dir, 'src/b.js'), 'export const b = 1;\n'),
    bashStep('strut-workflow complete spec'),
  ];
  const { results } = await runClient({ home: s.home, cwd: s.dir, script });

  expect(results.map(({ isError }) => isError)).toEqual([false, false, false, true, true]);
  expect(results[3]?.text).toContain('specs/001-cart/spec.md changed after it was given');
  expect(readFileSync(join(s.dir, 'specs/001-cart/spec.md'), 'utf8')).toContain(SPEC);
});

test('the agent is sent back once when it stops with source unchecked', async () => {
  const s = scene('ready', await installedHome());
  const script = [writeStep(join(s.dir, 'src/a.js'), 'export const a = 1;\n')];
  const { requests } = await runClient({ home: s.home, cwd: s.dir, script });
  expect(requests.filter((request) => JSON.stringify(request).includes('[stop-gate]'))).toHaveLength(1);
});

test.each([
  [{ command: 'npm test 2>&1' }, 'exit 0', undefined],
  [{ command: 'npm test' }, 'exit 1', 'it failed'],
  [{ command: 'npm test | tail -3' }, 'exit 1', 'the pipe into `tail`'],
  [{ command: 'npm test && grep Shop README.md' }, 'exit 1', 'does not count'],
  [{ command: 'npm test', run_in_background: true }, 'exit 0', 'did not report exit code 0'],
  [{ command: 'npm test', timeout: 1000 }, 'sleep 3', 'does not count'],
])("the agent's own run %j of `%s`", async (input, test, why) => {
  const s = scene('ready', await installedHome());
  s.repo.put({ 'package.json': JSON.stringify({ scripts: { test } }) });
  const script = [writeStep(join(s.dir, 'src/a.js'), 'export const a = 1;\n'), { tool: 'Bash', input }];
  const sent = JSON.stringify((await runClient({ home: s.home, cwd: s.dir, script })).requests);
  if (why) expect(sent).toContain(why);
  else expect(sent).not.toContain('[stop-gate]');
});
