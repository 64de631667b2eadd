// A real change of Node under a used install, whose clone is gone.
import { copyFileSync, cpSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findRunningResident, stopResident } from '../../../src/hook/resident/address.ts';
import { bareEnv, ROOT } from '../../support/environment.ts';
import { checkoutOf, Home } from '../../support/home.ts';
import { exec, put, scratchDir } from '../../support/scratch.ts';
import { worlds } from '../../support/worlds.ts';
import { OLD_NODE, RECENT_NODES } from '../install/nodes.ts';
import { ADDON, NPM_SETTINGS } from '../install/npm.ts';
import { barePath, diagnosis, strut } from './run-doctor.ts';

const COMPILE_MS = 600_000;

/** Makes `prefix` an installation of that Node, in place of any other. Gives its binary. */
function putNode(prefix: string, node: string): string {
  rmSync(prefix, { recursive: true, force: true });
  mkdirSync(join(prefix, 'bin'), { recursive: true });
  copyFileSync(node, join(prefix, 'bin/node'));
  for (const part of ['lib', 'include', 'bin/npm']) symlinkSync(join(dirname(node), '..', part), join(prefix, part));
  return join(prefix, 'bin/node');
}

/** A built clone that has no addon but the prebuilt ones. */
function builtClone(): string {
  const clone = checkoutOf('dist', 'workflows', 'plugin', 'example', 'src/commands/install/shell');
  const sqlite = 'node_modules/better-sqlite3-13';
  rmSync(join(clone, 'node_modules'));
  cpSync(join(ROOT, sqlite), join(clone, sqlite), { recursive: true });
  return clone;
}

/** An install in which another session holds T901, and a checkout on that task's branch. */
async function inUse(node: string, clone = builtClone()) {
  const home = new Home();
  const launch = { home: home.dir, env: NPM_SETTINGS, timeout: COMPILE_MS };
  expect(await exec(node, [join(clone, 'dist/strut.js'), 'install'], launch)).toMatchObject({ code: 0 });
  rmSync(clone, { recursive: true });
  const cwd = put(worlds.ready(join(scratchDir(), 'shop')).dir, {
    'TODO.md': '- [ ] T901 Add up the cart\n',
    '.strut.yml':
      'tasks: { in_spec: [], lapse_minutes: 60 }\nchecks: { test: "true" }\ngates: { spec-gate: off, test-first: off }\n',
  });
  for (const command of ['trust', 'branch feature/T901-cart', 'tasks claim T901 --session another', 'verify test'])
    expect(await strut(home, command.split(' '), { cwd })).toMatchObject({ code: 0 });
  // With no Node on it, a hook that has lost its own finds the one that the test provides.
  const env = { PATH: await barePath() };
  const call = (tool_name: string, file: string) =>
    home.fire('PreToolUse', { cwd, tool_name, tool_input: { file_path: join(cwd, file), content: 'x();\n' } }, env);

  async function expectBrokenButSafe() {
    stopResident(home.strutDir);
    for (let round = 0; round < 3; round++) {
      expect((await call('Read', 'TODO.md')).decision).toBe('pass');
      const write = await call('Write', 'src/cart.js');
      expect(write.notice ?? '', `round ${round}: ${JSON.stringify(write)}`).toMatch(
        /task-claim.*addon.*`strut doctor --fix`/,
      );
      // The first round is cold, and the others warm.
      await expect.poll(() => findRunningResident(home.strutDir), { timeout: 60_000 }).toBeDefined();
    }
    expect((await home.writeOnMain(env)).gates).toContain('branch');
    expect((await home.fire('UserPromptSubmit', { cwd, prompt: 'strut off' }, env)).notice).toContain('strut is off');
    expect((await strut(home, ['on'], { cwd })).code).toBe(0);
    const { code, stderr } = await strut(home, ['doctor'], { cwd });
    expect([code, stderr]).toEqual([1, expect.stringMatching(/addon does not load.*Next: run `strut doctor --fix`/)]);
  }

  async function expectWorking() {
    stopResident(home.strutDir);
    expect((await diagnosis(home, { cwd })).failures).toEqual([]);
    expect((await call('Write', 'src/cart.js')).text).toContain('which session another holds');
    const claim = await home.fire('Stop', { cwd, last_assistant_message: 'All tests pass.' }, env);
    expect(claim.gates).not.toContain('stop-gate');
    expect((await strut(home, ['log', '--verify'])).code).toBe(0);
    expect((await strut(home, ['log'], { cwd })).stdout).toContain('T901');
  }
  return { home, expectBrokenButSafe, expectWorking };
}

/** The doctor's findings on Node and the addon, after whatever `flags` ask for. It has no npm. */
const nodeFindings = async (home: Home, ...flags: string[]) =>
  (await diagnosis(home, {}, ...flags)).lines.filter((line) => /^\w+ (node|addon):/.test(line));

const ADDON_LOADS = 'ok addon: the SQLite addon loads';

const [RECENT_NODE] = RECENT_NODES;
const rebuiltFor = ({ version }: { version: string }) => [
  expect.stringContaining(`ok node: ${version.slice(1)}`),
  ADDON_LOADS,
];

// Only the last: `npm run bench:install` runs the selftest on every Node.
test.each(RECENT_NODES.slice(-1))(
  'on Node $version the selftest passes, and better-sqlite3 12 is never loaded',
  async ({ path }) => {
    // Built with Node 24.19 or later, that one aborts when a statement is garbage-collected.
    const clone = put(builtClone(), { [`node_modules/better-sqlite3/${ADDON}`]: 'no addon' });
    const { code, stdout, stderr } = await exec(path, [join(clone, 'dist/strut.js'), 'selftest'], {
      home: scratchDir(),
    });
    expect([code, stdout], stderr).toEqual([0, expect.stringContaining('The selftest passed')]);
  },
);

describe.skipIf(!OLD_NODE || !RECENT_NODE)('between an older Node and a recent one', { timeout: COMPILE_MS }, () => {
  const old = OLD_NODE as NonNullable<typeof OLD_NODE>;
  const recent = RECENT_NODE as typeof old;

  test('an upgrade needs no repair and no network, whether the old Node is replaced or gone', async () => {
    const prefix = join(scratchDir(), 'node');
    const { home, expectWorking } = await inUse(putNode(prefix, old.path));
    for (const { path } of RECENT_NODES) {
      putNode(prefix, path);
      await expectWorking();
    }
    expect(await nodeFindings(home)).toEqual([expect.stringMatching(/^warn node: .* more slowly/), ADDON_LOADS]);

    rmSync(prefix, { recursive: true });
    symlinkSync(recent.path, join(home.dir, '.local/bin/node'));
    await expectWorking();
    expect(await nodeFindings(home)).toEqual([expect.stringMatching(/^warn node: .* is gone/), ADDON_LOADS]);
    expect(await nodeFindings(home, '--fix')).toEqual(rebuiltFor(recent));
    await expectWorking();
  });

  test('after a downgrade nothing is lost or passes in silence, and `doctor --fix` builds the addon', async () => {
    const prefix = join(scratchDir(), 'node');
    const { home, expectBrokenButSafe, expectWorking } = await inUse(putNode(prefix, recent.path));
    putNode(prefix, old.path);
    await expectBrokenButSafe();

    const offline = await diagnosis(home, { env: { npm_config_offline: 'true' } }, '--fix');
    expect([offline.code, offline.fixed]).toEqual([1, [expect.stringMatching(/needs npm and its registry.*Next: /)]]);

    const env = { ...NPM_SETTINGS, PATH: bareEnv(home.dir).PATH };
    expect(await diagnosis(home, { env, timeout: COMPILE_MS }, '--fix')).toMatchObject({ code: 0, failures: [] });
    expect(await nodeFindings(home)).toEqual(rebuiltFor(old));
    await expectWorking();
  });

  test('a package that cannot keep the addon still gives a working install', async () => {
    const clone = builtClone();
    // Root may write anywhere, but not through a file.
    put(clone, { 'node_modules/better-sqlite3': '' });
    await (await inUse(old.path, clone)).expectWorking();
  });
});
