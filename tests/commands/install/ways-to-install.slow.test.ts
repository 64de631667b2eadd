// Each way to install, with the real npm, from a clone in which nothing is built. From Node 22.14, none of them needs
// python, make or a compiler. Each way takes a while, so it runs on one Node; `npm run bench:install` tries each on all.

import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { version } from '../../../package.json';
import { relativePosixPath, walkFiles } from '../../../src/shared/files.ts';
import { shellQuote } from '../../../src/shared/text.ts';
import { ROOT } from '../../support/environment.ts';
import { checkoutOf, Home, pathWith } from '../../support/home.ts';
import { runClient, writeStep } from '../../support/real-client.ts';
import { exec, scratchDir } from '../../support/scratch.ts';
import { worlds } from '../../support/worlds.ts';
import { WAYS, withoutCompiler } from './machine.ts';
import { RECENT_NODES } from './nodes.ts';
import { ADDON, freshClone, terminal } from './npm.ts';

vi.setConfig({ testTimeout: 600_000, hookTimeout: 600_000 });

async function expectRefusalInClient(home: Home): Promise<void> {
  const cwd = worlds.main(join(scratchDir(), 'shop')).dir;
  const file = join(cwd, 'src/new.js');
  const { results } = await runClient({ home: home.dir, cwd, script: [writeStep(file, 'x();\n')] });
  expect(results).toMatchObject([{ isError: true, text: expect.stringContaining('[branch]') }]);
  expect(existsSync(file)).toBe(false);
}

/** A terminal with one of the recent Nodes and no compiler. If there is no recent Node, it has this one and the usual PATH. */
function terminalOn(turn: number, home: string) {
  const node = RECENT_NODES[turn % RECENT_NODES.length];
  return terminal(home, node && withoutCompiler(scratchDir(), node.path));
}

async function expectDatabaseOpens({ must }: ReturnType<typeof terminal>): Promise<void> {
  await must('echo "- [ ] T001 Sum the cart" >TODO.md && strut tasks claim T001 --session ann');
  expect(await must('strut tasks status')).toMatch(/T001.*ann/);
}

test('install.sh fetches no test tool, and its install outlives the clone', async () => {
  const [home, clone] = [new Home(), freshClone()];
  const shell = terminalOn(0, home.dir);
  const notInstalled = { code: 1, stderr: expect.stringContaining('not installed') };
  expect(await shell.run('bash install.sh --check', clone)).toMatchObject(notInstalled);
  // An older Node has to set up SQLite, and says so.
  const stderr = RECENT_NODES.length ? '' : expect.stringMatching(/^Setting up SQLite.*\n$/);
  expect(await shell.run(WAYS['install.sh'], clone)).toMatchObject({ code: 0, stderr });
  expect(readdirSync(join(clone, 'node_modules'))).not.toContain('vitest');
  expect(existsSync(join(clone, 'node_modules/@anthropic-ai/claude-code'))).toBe(false);
  rmSync(clone, { recursive: true });
  await expectRefusalInClient(home);
  await expectDatabaseOpens(shell);

  // Checking and uninstalling need no build.
  const script = join(checkoutOf('install.sh', 'src/commands/install/shell'), 'install.sh');
  const bare = { home: home.dir, env: { PATH: await pathWith('node', 'git', 'sh', 'bash', 'cat', 'dirname', 'ps') } };
  expect((await exec('bash', [script, '--check'], bare)).code).toBe(0);
  expect((await exec('bash', [script, '--uninstall', '--purge'], bare)).code).toBe(0);
  expect(existsSync(home.strutDir)).toBe(false);
});

test('a git URL installs, installs again, and outlives the repository and the package', async () => {
  const [home, clone] = [new Home(), freshClone()];
  const shell = terminalOn(2, home.dir);
  const { must, packageDir } = shell;
  for (const flag of ['', '--allow-scripts=strut']) await must(`npm install -g ${flag} git+file://${clone}`);
  expect(existsSync(join(packageDir, 'node_modules/better-sqlite3-13/prebuilds'))).toBe(true);
  expect(readdirSync(join(packageDir, '..'))).toEqual(['strut']);
  rmSync(clone, { recursive: true });
  await must('strut install && npm uninstall -g strut');
  await expectRefusalInClient(home);
  await expectDatabaseOpens(shell);

  await must('strut uninstall');
  expect([existsSync(home.settings), readdirSync(join(home.dir, '.local/bin'))]).toEqual([false, []]);
});

describe.skipIf(!RECENT_NODES.length)('with no compiler', () => {
  test('the plugin gives an install whose database opens', async () => {
    const shell = terminalOn(3, scratchDir());
    await shell.must(WAYS.plugin, freshClone());
    await expectDatabaseOpens(shell);
  });

  test("install.sh --dev sets up the tests' tools", async () => {
    const clone = freshClone();
    // The first Node's npm is the oldest, which runs every install script unless told not to.
    const { must } = terminalOn(0, scratchDir());
    await must('bash install.sh --dev', clone);
    expect(await must('node_modules/.bin/claude --version', clone)).toContain('Claude Code');
    expect(existsSync(join(clone, 'node_modules/better-sqlite3', ADDON))).toBe(false);
  });
});

describe('the tarball', () => {
  const home = new Home();
  const { run, must, prefix, packageDir } = terminal(home.dir);
  const tarball = join(home.dir, `strut-${version}.tgz`);
  const filesUnder = (root: string, part: string) =>
    [...walkFiles(join(root, part))].map((path) => relativePosixPath(root, path));

  beforeAll(async () => {
    const clone = freshClone();
    await must('npm pack --pack-destination ~', clone);
    rmSync(clone, { recursive: true });
    await must('npm install -g --ignore-scripts ~/strut-*.tgz && strut install');
  });

  test.skipIf(!RECENT_NODES.length)('gives an install whose database opens, with no compiler', async () => {
    const shell = terminalOn(1, scratchDir());
    await shell.must(`TARBALL=${shellQuote(tarball)}; ${WAYS.tarball}`);
    await expectDatabaseOpens(shell);
  });

  test('refuses a write on main', () => expectRefusalInClient(home));

  test('has every shipped file, dotfiles too, the licences, and no code cache', () => {
    const packed = execFileSync('tar', ['-tzf', tarball], { encoding: 'utf8' }).replaceAll(/^package\//gm, '');
    const shipped = ['example', 'kit', 'plugin', 'workflows'].flatMap((part) => filesUnder(ROOT, part));
    expect(packed.split('\n')).toEqual(expect.arrayContaining([...shipped, 'LICENSE']));
    expect(packed).not.toMatch(/\.cache$/m);
    const licences = readFileSync(join(packageDir, 'dist/THIRD-PARTY-LICENSES.txt'), 'utf8');
    expect(licences).toMatch(/^commander [\d.]+ \(MIT\)\n[^=]*Copyright/m);
  });

  test('depends on nothing but the addon, in the version whose JavaScript is bundled', () => {
    const manifest = (dir: string) => JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8'));
    const bundled = manifest(join(ROOT, 'node_modules/better-sqlite3-13')).version;
    expect(manifest(packageDir).dependencies).toEqual({ 'better-sqlite3-13': `npm:better-sqlite3@${bundled}` });
  });

  test('gets code caches for this Node', () => {
    const [runtime = ''] = readdirSync(join(home.strutDir, 'runtime'));
    const cache = `dist/chunks/hook/hook.js.${process.version}.cache`;
    expect(filesUnder(join(home.strutDir, 'runtime', runtime), 'dist')).toContain(cache);
  });

  test("npm's own bins give the version, run the selftest and write the kit", async () => {
    const bin = `'${prefix}/bin'`;
    expect(await must(`${bin}/strut --version && ${bin}/strut-workflow --version`)).toBe(`${version}\n${version}\n`);
    expect(await must(`${bin}/strut selftest`)).toContain('The selftest passed');
    const project = worlds.main(join(scratchDir(), 'shop')).dir;
    await must(`${bin}/strut init --kit`, project);
    expect(existsSync(join(project, 'CLAUDE.md'))).toBe(true);
  });

  test("holds what `exports` names, and a person's own module passes its tests", async () => {
    const { exports } = JSON.parse(readFileSync(join(packageDir, 'package.json'), 'utf8'));
    const named = JSON.stringify(exports).match(/(?<=:")[^"]+/g) ?? [];
    expect(named.filter((path) => !existsSync(join(packageDir, path)))).toEqual([]);
    await must('strut module new mine --global && strut module test mine');
  });

  test.each(['.', 'runtime'])('when %s is deleted, the advice repairs it though a launcher hides npm', async (part) => {
    rmSync(join(home.strutDir, part), { recursive: true, maxRetries: 5 });
    expect(await run('strut status')).toMatchObject({ code: 1, stderr: expect.stringContaining('`strut install`') });
    await must('strut install');
    expect((await home.writeOnMain()).gates).toContain('branch');
  });

  test('`strut uninstall`, then `npm uninstall`, leave no program and no hook', async () => {
    rmSync(join(home.strutDir, 'runtime'), { recursive: true });
    expect(await must('strut uninstall')).toContain('`npm uninstall -g strut`');
    await must('npm uninstall -g strut');
    const programs = [join(home.dir, '.local/bin'), join(prefix, 'bin')].flatMap((dir) => readdirSync(dir));
    expect([programs, JSON.parse(home.read('.claude/settings.json'))]).toEqual([[], {}]);
  });
});
