// A real change of Node under a used install. OTHER_NODE names a Node of another major version, with its npm and headers.
import { copyFileSync, cpSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runningResident, stopResident } from '../../src/resident/address.ts';
import { ROOT } from '../support/environment.ts';
import { checkoutOf, Home } from '../support/home.ts';
import { bundle, exec, put, scratchDir } from '../support/scratch.ts';
import { worlds } from '../support/worlds.ts';
import { diagnosis, strut } from './doctoring.ts';

const { OTHER_NODE = '' } = process.env;
const COMPILE_MS = 600_000;
const SOURCES = 'LICENSE install.sh package.json package-lock.json tsconfig.json scripts src modules workflows';

/** Makes `prefix` an installation of that Node, in place of any other. Gives its binary. */
function putNode(prefix: string, node: string): string {
  rmSync(prefix, { recursive: true, force: true });
  mkdirSync(join(prefix, 'bin'), { recursive: true });
  copyFileSync(node, join(prefix, 'bin/node'));
  for (const part of ['lib', 'include', 'bin/npm']) symlinkSync(join(dirname(node), '..', part), join(prefix, part));
  return join(prefix, 'bin/node');
}

/** A clone with an SQLite package of its own, so that a rebuild leaves this checkout's alone. */
function ownClone(): string {
  const clone = checkoutOf(...SOURCES.split(' '));
  const [shared, own] = [join(ROOT, 'node_modules'), join(clone, 'node_modules')];
  rmSync(own);
  mkdirSync(own);
  for (const name of readdirSync(shared).filter((name) => name !== '.package-lock.json')) {
    if (name === 'better-sqlite3') cpSync(join(shared, name), join(own, name), { recursive: true });
    else symlinkSync(join(shared, name), join(own, name));
  }
  return clone;
}

/** An install in which another session holds T001, and a checkout on that task's branch. */
async function inUse(node: string) {
  const home = new Home();
  expect((await exec(node, [bundle('strut'), 'install'], { home: home.dir })).code).toBe(0);
  const cwd = put(worlds.ready(join(scratchDir(), 'shop')).dir, {
    'TODO.md': '- [ ] T901 Add up the cart\n',
    '.strut.yml': 'tasks: { in_spec: [], lapse_minutes: 60 }\nchecks: { test: "true" }\ngates: { spec-gate: off }\n',
  });
  for (const command of ['branch feature/T901-cart', 'tasks claim T901 --session another', 'verify test'])
    expect(await strut(home, command.split(' '), { cwd })).toMatchObject({ code: 0 });
  const call = (tool_name: string, file: string) =>
    home.fire('PreToolUse', { cwd, tool_name, tool_input: { file_path: join(cwd, file), content: 'x();\n' } });

  async function expectBrokenButSafe() {
    stopResident(home.strutDir);
    for (let round = 0; round < 3; round++) {
      expect((await call('Read', 'TODO.md')).decision).toBe('pass');
      expect((await call('Write', 'src/cart.js')).notice).toMatch(/task-claim.*addon/);
      // The first round is cold, and the others warm.
      await expect.poll(() => runningResident(home.strutDir), { timeout: 60_000 }).toBeDefined();
    }
    expect((await home.writeOnMain()).gates).toContain('branch');
    expect((await home.fire('UserPromptSubmit', { cwd, prompt: 'strut off' })).notice).toContain('strut is off');
    expect((await strut(home, ['on'], { cwd })).code).toBe(0);
    const { code, stderr } = await strut(home, ['doctor', '--fix'], { cwd });
    expect([code, stderr]).toEqual([1, expect.stringMatching(/built for another Node.*Next: run `bash install.sh`/)]);
  }

  async function expectWhole() {
    expect((await diagnosis(home, { cwd })).failures).toEqual([]);
    expect((await call('Write', 'src/cart.js')).text).toContain('which session another holds');
    const claim = await home.fire('Stop', { cwd, last_assistant_message: 'All tests pass.' });
    expect(claim.gates).not.toContain('stop-gate');
    expect((await strut(home, ['log', '--verify'])).code).toBe(0);
    expect((await strut(home, ['log'], { cwd })).stdout).toContain('strut is off');
  }
  return { home, expectBrokenButSafe, expectWhole };
}

test('where the Node is gone and another fits the addon, the doctor only warns', async () => {
  const prefix = join(scratchDir(), 'node');
  const { home } = await inUse(putNode(prefix, process.execPath));
  rmSync(prefix, { recursive: true });
  const { code, lines } = await diagnosis(home, { env: { N_PREFIX: join(dirname(process.execPath), '..') } });
  expect([code, lines]).toEqual([0, expect.arrayContaining([expect.stringMatching(/^warn node: .* is gone/)])]);
});

describe.skipIf(!OTHER_NODE)('a Node that does not fit the addon', () => {
  test('replaced in place, then gone: nothing is lost or passes in silence, and the fix works', {
    timeout: 2 * COMPILE_MS,
  }, async () => {
    const prefix = join(scratchDir(), 'node');
    const { home, expectBrokenButSafe, expectWhole } = await inUse(putNode(prefix, process.execPath));

    putNode(prefix, OTHER_NODE);
    await expectBrokenButSafe();
    const env = {
      PATH: [join(prefix, 'bin'), process.env.PATH].join(delimiter),
      // No download, and a quick compile.
      npm_config_build_from_source: 'true',
      CFLAGS: '-O0',
      CXXFLAGS: '-O0',
    };
    const rebuilt = await exec('bash', [join(ownClone(), 'install.sh')], { home: home.dir, env, timeout: COMPILE_MS });
    expect(rebuilt).toMatchObject({ code: 0, stderr: '' });
    await expectWhole();

    // The addon now fits only that Node, and the search finds the one that runs these tests.
    rmSync(prefix, { recursive: true });
    symlinkSync(process.execPath, join(home.dir, '.local/bin/node'));
    await expectBrokenButSafe();
    await home.install();
    await expectWhole();
  });
});
