import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { acceptPolicy } from '../../support/accept.ts';
import { scene } from '../../support/scene.ts';
import { secrets } from '../../support/secrets.ts';

test('shows effects and every verdict, and runs and records nothing', async () => {
  const here = scene('main');
  const { code, stdout } = await here.strut('explain', 'cd src && echo x > a.js; make "$(date)"');
  expect(code).toBe(1);
  expect(stdout).toMatch(/write +src\/a\.js {2}\(1 line\)/);
  expect(stdout).toMatch(/run +make … {2}\(in src, may change other files\)/);
  expect(stdout).toMatch(/branch +refuses\n.*Next: /s);
  expect(stdout).toMatch(/secret-scan +passes/);
  expect(existsSync(join(here.dir, 'src/a.js'))).toBe(false);
  expect(readdirSync(here.home, { recursive: true }).join()).not.toContain('audit');
});

test('agrees with the hook on a write', async () => {
  const here = scene('no-test');
  const { gates, effects } = JSON.parse(
    (await here.strut('explain', '--write', 'src/cart.js', '--content', 'x', '--json')).stdout,
  );
  expect(effects).toEqual([{ kind: 'write', path: 'src/cart.js', content: 'x' }]);
  const refusing = gates.filter(({ verdict }) => verdict === 'deny').map(({ gate }) => gate);
  expect(refusing).toEqual(['test-first']);
  expect((await here.askWrite('src/cart.js', 'x')).gates).toEqual(refusing);
});

test('exits 0 for a pass, and shows a gate that is off', async () => {
  const here = scene('ready');
  here.repo.put({ '.strut.yml': 'gates:\n  spec-gate: off\n' });
  await acceptPolicy(here);
  const { code, stdout } = await here.strut('explain', '--powershell', 'ren src\\util.js tools.js');
  expect(code).toBe(0);
  expect(stdout).toContain('src/util.js → src/tools.js');
  expect(stdout).toMatch(/spec-gate +off/);
});

test.each([[[]], [['--json']]])('masks secrets with %j', async (flags) => {
  const [token] = Object.values(secrets);
  const command = `echo ${'x'.repeat(50)} '${token}' > notes.md; login --password 'open sesame' now`;
  const { stdout } = await scene('ready').strut('explain', command, ...flags);
  expect(stdout).toContain('[masked]');
  expect(stdout).not.toContain(token.slice(0, 12));
  expect(stdout).not.toMatch(/open|sesame/);
});

test.each([[[]], [['ls', '--write', 'a']], [['ls', '--content', 'a']]])(
  'says how to call it, given %j',
  async (args) => {
    expect(await scene('main').strut('explain', ...args)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--write PATH'),
    });
  },
);
