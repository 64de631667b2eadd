import {
  appendFileSync,
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkoutOf, Home } from '../../support/home.ts';
import { exec, put, scratchDir } from '../../support/scratch.ts';

const SETTINGS = '.claude/settings.json';
const THEIRS = '{\r\n\t"hooks": { "Notification": [] },\r\n\t"model": "opus"\r\n}';
const runtimes = (home: Home) => readdirSync(join(home.strutDir, 'runtime'));
const inRuntime = (home: Home, path: string) => join(home.strutDir, 'runtime', runtimes(home)[0] as string, path);

describe('install', () => {
  test('makes a private folder, launchers and a hook that refuses', async () => {
    const home = await new Home().install();
    expect(statSync(home.strutDir).mode & 0o777).toBe(0o700);
    expect(home.read('.claude/strut/.gitignore').trim()).toBe('*');
    expect((await home.writeOnMain()).gates).toContain('branch');
    for (const bin of ['.local/bin', '.claude/strut/bin']) {
      const { stdout } = await exec(join(home.dir, bin, 'strut-workflow'), ['list'], { home: home.dir });
      expect(stdout).toContain('feature');
    }
  });

  test('changes nothing when repeated, even several at once', async () => {
    const home = new Home({ [SETTINGS]: THEIRS });
    await Promise.all([home.install(), home.install(), home.install()]);
    const first = home.read(SETTINGS);
    await home.install();
    expect(home.read(SETTINGS)).toBe(first);
    expect(runtimes(home)).toHaveLength(1);
    expect((await home.strut(['install', '--check'])).code).toBe(0);
  });

  test('an upgrade keeps only the runtime that it replaces', async () => {
    const home = await new Home().install();
    const [first] = runtimes(home);
    const next = checkoutOf('dist', 'workflows', 'src/commands/install/shell');
    await home.install({}, join(put(next, { 'plugin/a.md': 'two' }), 'dist/strut.js'));
    expect(runtimes(home)).toContain(first);
    await home.install({}, join(put(next, { 'plugin/a.md': 'three' }), 'dist/strut.js'));
    expect(runtimes(home)).toHaveLength(2);
    expect(runtimes(home)).not.toContain(first);
  });

  test('an addon that neither loads nor can be built leaves the old install working', async () => {
    const home = await new Home().install();
    const broken = checkoutOf('package.json');
    rmSync(join(broken, 'node_modules'));
    await exec('cp', ['-R', `${inRuntime(home, '')}/.`, broken], { home: home.dir });
    for (const name of ['better-sqlite3', 'better-sqlite3-13'])
      put(broken, { [`node_modules/${name}/build/Release/better_sqlite3.node`]: 'for another Node' });
    const { code, stderr } = await home.strut(
      ['install'],
      { npm_config_offline: 'true' },
      join(broken, 'dist/strut.js'),
    );
    expect([code, stderr]).toEqual([1, expect.stringMatching(/The SQLite addon does not load.*ENOTCACHED.*Next: /s)]);
    expect(runtimes(home)).toHaveLength(1);
    expect((await home.strut(['install', '--check'])).code).toBe(0);
  });

  test.each([
    ['that do not parse', Buffer.from('{\n  "model": "opus",\n  oops\n}'), 'settings.json:3:3'],
    ['in UTF-16', Buffer.from('\uFEFF{}', 'utf16le'), 'is not UTF-8'],
  ])('settings %s stop it before any change', async (_, bytes, cause) => {
    const home = new Home({ [SETTINGS]: '' });
    writeFileSync(home.settings, bytes);
    expect(await home.strut(['install'])).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
    expect(readFileSync(home.settings)).toEqual(bytes);
    expect(readdirSync(join(home.dir, '.claude'))).toEqual(['settings.json']);
  });

  test('follows a linked settings.json and keeps its mode', async () => {
    const home = new Home({ 'dotfiles/claude.json': THEIRS, '.claude/CLAUDE.md': '' });
    symlinkSync('../dotfiles/claude.json', home.settings);
    chmodSync(home.settings, 0o600);
    await home.install();
    expect(lstatSync(home.settings).isSymbolicLink()).toBe(true);
    expect(statSync(home.settings).mode & 0o777).toBe(0o600);
    expect(home.read('dotfiles/claude.json')).toContain('PreToolUse');
  });

  test("never touches someone else's program", async () => {
    const home = new Home({ '.local/bin/strut': 'theirs' });
    expect((await home.strut(['install'])).stdout).toContain('is another program');
    await home.strut(['uninstall']);
    expect(readdirSync(join(home.dir, '.local/bin'))).toEqual(['strut']);
    expect(home.read('.local/bin/strut')).toBe('theirs');
  });

  test('under CLAUDE_CONFIG_DIR, hook and launcher find their folder without it', async () => {
    const config = join(scratchDir(), 'work config');
    const home = await new Home().install({ CLAUDE_CONFIG_DIR: config });
    expect(existsSync(join(home.dir, '.claude'))).toBe(false);
    expect((await exec(join(home.dir, '.local/bin/strut'), ['install', '--check'], { home: home.dir })).code).toBe(0);

    put(home.dir, { [SETTINGS]: readFileSync(join(config, 'settings.json'), 'utf8') });
    expect((await home.writeOnMain()).gates).toContain('branch');
    expect(readFileSync(join(config, 'strut/audit.jsonl'), 'utf8')).toContain('new.js');
    expect(existsSync(home.strutDir)).toBe(false);
  });

  test('a second install leaves the launchers to the usual one', async () => {
    const home = await new Home().installShared();
    const launcher = home.read('.local/bin/strut');
    const env = { CLAUDE_CONFIG_DIR: scratchDir() };
    await home.install(env);
    expect((await home.strut(['uninstall'], env)).code).toBe(0);
    expect(home.read('.local/bin/strut')).toBe(launcher);
  });
});

describe('--check names the fault, and installing again fixes it', () => {
  test.each<[string, (home: Home) => void]>([
    ['missing or altered hooks for SessionStart', (home) => writeFileSync(home.settings, '{}')],
    ['is not installed', (home) => rmSync(home.strutDir, { recursive: true })],
    ['The runtime in', (home) => appendFileSync(inRuntime(home, 'dist/hook.js'), '(')],
    ['hook is missing or altered', (home) => writeFileSync(join(home.strutDir, 'hook'), '')],
    ['may not be run', (home) => chmodSync(join(home.strutDir, 'hook'), 0o644)],
  ])('%s', async (cause, damage) => {
    const home = await new Home().install();
    damage(home);
    const { code, stderr } = await home.strut(['install', '--check']);
    expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
    expect(stderr).toMatch(/Next: .*run `bash install.sh`/);
    await home.install();
    expect((await home.strut(['install', '--check'])).code).toBe(0);
  });
});

test('settings that switch hooks off are reported', async () => {
  const home = new Home({ [SETTINGS]: '{"disableAllHooks": true}' });
  expect((await home.strut(['install'])).stdout).toContain('disableAllHooks');
  expect((await home.strut(['install', '--check'])).code).toBe(1);
});

describe('uninstall', () => {
  test("restores the settings and keeps the records and the person's files", async () => {
    const home = await new Home({ [SETTINGS]: THEIRS, '.claude/strut/workflows/mine.yml': 'mine' }).install();
    await home.writeOnMain();
    expect((await exec(join(home.dir, '.local/bin/strut'), ['uninstall'], { home: home.dir })).code).toBe(0);
    expect(home.read(SETTINGS)).toBe(THEIRS);
    expect(readdirSync(join(home.dir, '.local/bin'))).toEqual([]);
    const left = readdirSync(home.strutDir).filter((name) => !name.startsWith('strut.db-'));
    expect(left.sort()).toEqual([
      '.gitignore',
      'audit.head',
      'audit.jsonl',
      'bases',
      'places',
      'runs',
      'strut.db',
      'workflows',
    ]);
    expect(home.read('.claude/strut/audit.jsonl')).toMatch(/new\.js.*\n.*Removed strut/);
  });

  test('--purge leaves nothing, and may be repeated', async () => {
    const home = await new Home().install();
    expect((await home.strut(['uninstall', '--purge'])).code).toBe(0);
    expect(await home.strut(['uninstall', '--purge'])).toMatchObject({ code: 0, stdout: 'strut was not installed.\n' });
    expect(readdirSync(join(home.dir, '.claude'))).toEqual([]);
  });

  test('is refused to an agent', async () => {
    const home = await new Home().installShared();
    expect((await home.strut(['uninstall'], { CLAUDECODE: '1' })).code).toBe(1);
    expect(home.read(SETTINGS)).toContain('PreToolUse');
  });
});
