import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bareEnv } from '../../support/environment.ts';
import { Home } from '../../support/home.ts';
import { runClient, writeStep } from '../../support/real-client.ts';
import { bundle, put, scratchDir } from '../../support/scratch.ts';
import { worlds } from '../../support/worlds.ts';

test('the client runs the hooks from settings saved with a BOM and CRLF', async () => {
  const home = await new Home({ '.claude/settings.json': '\uFEFF{\r\n\t"env": {}\r\n}' }).install();
  const cwd = worlds.main(join(scratchDir(), 'shop')).dir;
  const { results } = await runClient({ home: home.dir, cwd, script: [writeStep(join(cwd, 'src/new.js'), 'x();\n')] });
  expect(results[0]?.text).toContain('[branch]');
});

test.each([[['uninstall']], [['uninstall', '--purge']]])('an open tab carries on after %j', async (args) => {
  const home = await new Home().installShared();
  const cwd = worlds.main(join(scratchDir(), 'shop')).dir;
  const file = join(cwd, 'src/new.js');
  // A copy of the entries that the client cannot reload stands for a tab that has not yet noticed the change.
  const stale = join(put(scratchDir(), { 'stale.json': home.read('.claude/settings.json') }), 'stale.json');

  const { results, code } = await runClient({
    home: home.dir,
    cwd,
    args: ['--settings', stale],
    script({ length }) {
      if (length === 1) execFileSync(process.execPath, [bundle('strut'), ...args], { env: bareEnv(home.dir) });
      return length < 2 ? writeStep(file, 'export const x = 1;\n') : undefined;
    },
  });

  expect(results).toMatchObject([{ isError: true, text: expect.stringContaining('[branch]') }, { isError: false }]);
  expect([code, existsSync(file)]).toEqual([0, true]);
  expect(existsSync(home.strutDir)).toBe(!args.includes('--purge'));
});
