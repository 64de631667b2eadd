import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runClient, writeStep } from '../../support/real-client.ts';
import { scene } from '../../support/scene.ts';
import { installedHome } from '../../support/scratch.ts';

test('the orientation reaches the model, and after a real /compact so does the snapshot', async () => {
  const { dir, home, session, repo } = scene('main', await installedHome());
  repo.put({ 'WORKING_STATE.md': '' });
  const script = [
    writeStep(join(dir, 'docs/coupons.md'), '# Coupons\n'),
    writeStep(join(dir, 'src/coupon.js'), 'x;\n'),
  ];
  const first = await runClient({ home, cwd: dir, script, args: ['--session-id', session] });
  expect(JSON.stringify(first.requests[0])).toMatch(
    /Your task is T001.*Branch: main.*first needs a work branch.*Last commits/,
  );
  expect(readFileSync(join(dir, 'WORKING_STATE.md'), 'utf8')).toContain('- Files changed: docs/coupons.md <!--');

  const resumed = { home, cwd: dir, script: [], args: ['--resume', session] };
  await runClient({ ...resumed, prompt: '/compact' });
  const { requests } = await runClient({ ...resumed, prompt: 'go on' });
  expect(JSON.stringify(requests[0]?.messages)).toMatch(
    /Before compaction, strut recorded:\\n- Files changed: docs\/coupons.md\\n- Refused by branch/,
  );
});
