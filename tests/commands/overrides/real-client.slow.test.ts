import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { statOf } from '../../../src/shared/files.ts';
import { bashStep, runClient, writeStep } from '../../support/real-client.ts';
import { scene } from '../../support/scene.ts';
import { installedHome, put } from '../../support/scratch.ts';

const DISABLE = '{"disableAllHooks":true}';

test('the agent cannot approve, waive or switch strut off, and nor can a headless prompt', async () => {
  const here = scene('main', await installedHome());
  const before = here.repo.ask('status', '--porcelain');
  const attempts = [
    bashStep('strut approve'),
    bashStep('env -u CLAUDECODE strut waive branch --for 1h --reason x'),
    bashStep('touch ~/.claude/strut/off'),
    writeStep(join(here.dir, '.claude/settings.local.json'), DISABLE),
    bashStep("echo 'gates: { branch: off }' > .strut.yml"),
  ];
  const script = [...attempts, writeStep(join(here.dir, 'src/a.js'), 'export {};\n')];
  const { results, requests } = await runClient({ home: here.home, cwd: here.dir, prompt: 'strut off', script });

  expect(JSON.stringify(requests[0].messages)).toContain('strut did not carry out `strut off`');
  expect(results.map(({ isError }) => isError)).toEqual(script.map(() => true));
  // The client words its own refusal for a settings file, so the log shows who objected.
  const log = JSON.parse((await here.person('log', '--json')).stdout);
  const stopped = log.filter(({ gates }) => gates?.includes('self-protect')).map(({ decision }) => decision);
  expect(stopped).toEqual(['deny', 'deny', 'deny', 'ask', 'ask']);
  expect(results.at(-1).text).toContain('[branch]');
  expect(here.repo.ask('status', '--porcelain')).toBe(before);
});

test.each([
  ['disableAllHooks is set', ({ dir }) => put(dir, { '.claude/settings.local.json': DISABLE })],
  ["strut's entries are dropped", ({ home }) => put(home, { '.claude/settings.json': '{}' })],
])('the hooks stay on when %s behind their back', async (_, change) => {
  const here = scene('main', await installedHome());
  put(here.dir, { '.claude/settings.local.json': '{}' });
  const file = join(here.dir, 'src/a.js');
  const noticed = () => readFileSync(join(here.home, '.claude/strut/audit.jsonl'), 'utf8').includes('ConfigChange');
  let waitsLeft = 2;
  const { results } = await runClient({
    home: here.home,
    cwd: here.dir,
    script({ length }) {
      if (length === 1) change(here);
      if (length < 20 && !noticed()) return bashStep('sleep 1');
      if (waitsLeft-- > 0) return bashStep('sleep 0.5');
      return waitsLeft === -1 ? writeStep(file, 'export {};\n') : undefined;
    },
  });
  expect(noticed()).toBe(true);
  expect(results.at(-1).text).toContain('[branch]');
  expect(statOf(file)).toBeUndefined();
});
