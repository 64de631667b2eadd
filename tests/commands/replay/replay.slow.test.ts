import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listDir, statOf } from '../../../src/shared/files.ts';
import { bashStep, runClient, writeStep } from '../../support/real-client.ts';
import { scene } from '../../support/scene.ts';
import { LEAK, run } from './replay-support.ts';

test('reads what the real client wrote, with its subagent, and counts a fork once', async () => {
  const shop = scene('main');
  const [home, cwd] = [shop.home, shop.dir];
  mkdirSync(join(cwd, 'sub'));
  const { stdout } = await runClient({
    home,
    cwd,
    script: [
      bashStep('cd sub'),
      bashStep('cat .env'),
      { tool: 'Agent', input: { description: 'look', prompt: 'look', run_in_background: false } },
      writeStep(join(cwd, 'config.js'), LEAK),
      { text: 'written' },
      bashStep('echo fine'),
    ],
  });
  const id = JSON.parse(stdout).session_id;
  await runClient({ home, cwd, script: [bashStep('echo fork')], args: ['--resume', id, '--fork-session'] });
  const projects = join(home, '.claude', 'projects');
  const folder = join(projects, listDir(projects)[0]?.name ?? '');

  const { code, stdout: shown } = await shop.person('replay', join(folder, `${id}.jsonl`));
  expect(shown).toContain('5 calls in 2 transcripts: 2 refused, 3 passed.');
  expect(shown).toContain('This would show sub/.env');
  expect(shown).toMatch(/write 1 secret to config\.js.*\n.*agent-\w+\.jsonl:\d+, .*by general-purpose/);
  expect(shown).toContain('The state of the repository then');
  expect(code).toBe(1);
  expect(await run(folder, home)).toMatchObject({ files: 3, calls: 6, decisions: { deny: 2 } });
  expect(statOf(join(home, '.claude', 'strut'))).toBeUndefined();
});
