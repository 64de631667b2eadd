import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bareEnv, CLAUDE, ROOT } from '../../support/environment.ts';
import { checkoutOf, Home, pathWith } from '../../support/home.ts';
import { runClient, writeStep } from '../../support/real-client.ts';
import { exec, put, scratchDir } from '../../support/scratch.ts';
import { worlds } from '../../support/worlds.ts';

const SHIPPED = ['.claude-plugin', 'install.sh', 'package.json', 'package-lock.json', 'tsconfig.json'];
const SOURCES = ['tsconfig.json', 'plugin', 'scripts', 'src', 'modules', 'workflows'];
const AGENTS = readdirSync(join(ROOT, 'plugin/agents')).sort();
const SKILLS = readdirSync(join(ROOT, 'plugin/skills')).filter((name) => name !== 'strut');
const UNTIL_BUILT = 'until [ -e ~/.claude/strut/plugin-version ]; do sleep 0.2; done';
const OFFLINE = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' };

const readJson = (path: string) => JSON.parse(readFileSync(join(ROOT, path), 'utf8'));
const printed = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

/** Runs the plugin's entry for an event as the client does. */
function fire(home: Home, root: string, event: string, fields: object = {}) {
  const [{ hooks }] = readJson('plugin/hooks.json').hooks[event];
  const input = `${JSON.stringify({ hook_event_name: event, session_id: 'tab', cwd: home.dir, ...fields })}\n`;
  return exec('/bin/sh', ['-c', hooks[0].command], { home: home.dir, env: { CLAUDE_PLUGIN_ROOT: root }, input });
}

function writeOnMain() {
  const cwd = worlds.main(join(scratchDir(), 'shop')).dir;
  return { cwd, tool_name: 'Write', tool_input: { file_path: join(cwd, 'src/new.js'), content: 'x();\n' } };
}

/** A plugin whose install.sh is `script`, which spares a build. */
const pluginRunning = (script: string) =>
  put(checkoutOf('.claude-plugin', 'plugin', 'src/commands/install/shell'), {
    'install.sh': `echo built >>"$HOME/builds"\n${script}\n`,
  });

const prebuilt = () => pluginRunning(`exec '${process.execPath}' '${ROOT}/dist/strut.js' install "$@"`);

describe('in the real client', () => {
  /** The skills and agents of the session, from its first message. */
  const listed = (stdout: string) => JSON.parse(stdout).find(({ subtype }: { subtype?: string }) => subtype === 'init');

  test('the plugin validates, installs, builds itself and refuses a write on main', async () => {
    const home = new Home();
    const clone = checkoutOf(...SHIPPED, ...SOURCES);
    // Without npm, the client cannot fetch the dependencies, and the copy borrows this checkout's.
    const env = { ...OFFLINE, PATH: await pathWith('git') };
    for (const args of [
      ['validate', clone],
      ['marketplace', 'add', clone],
      ['install', 'strut@strut'],
    ]) {
      expect(await exec(CLAUDE, ['plugin', ...args], { home: home.dir, env })).toMatchObject({ code: 0 });
    }
    const [{ installPath }] = JSON.parse(home.read('.claude/plugins/installed_plugins.json')).plugins['strut@strut'];
    rmSync(join(installPath, 'node_modules'), { recursive: true, force: true });
    symlinkSync(join(ROOT, 'node_modules'), join(installPath, 'node_modules'));

    const { cwd, tool_input } = writeOnMain();
    const scan = { subagent_type: 'strut:strut-scanner', description: 'scan', prompt: 'go', run_in_background: false };
    const script = [writeStep(tool_input.file_path, tool_input.content), { tool: 'Agent', input: scan }];
    const prompt = 'Use strut-scanner.';
    const { results, stdout } = await runClient({ home: home.dir, cwd, script, prompt, args: ['--verbose'] });

    expect(results).toMatchObject([{ isError: true, text: expect.stringContaining('[branch]') }, { isError: false }]);
    expect(listed(stdout).skills).toEqual(expect.arrayContaining(SKILLS.map((name) => `strut:${name}`)));
    expect(listed(stdout).agents).toEqual(expect.arrayContaining(AGENTS.map((file) => `strut:${file.slice(0, -3)}`)));
    expect(home.read('.claude/settings.json')).not.toContain('strut-hook');
    expect(existsSync(join(home.dir, '.claude/skills/run-strut'))).toBe(false);
    expect(await home.strut(['install', '--check'])).toMatchObject({ code: 0, stderr: '' });
  }, 240_000);

  test('in a tab that had no SessionStart, a refused write starts the build', async () => {
    const home = new Home();
    const { PreToolUse } = readJson('plugin/hooks.json').hooks;
    const root = put(prebuilt(), { 'plugin/hooks.json': printed({ hooks: { PreToolUse } }) });
    const { cwd, tool_input } = writeOnMain();
    const { results } = await runClient({
      home: home.dir,
      cwd,
      args: ['--plugin-dir', root],
      script({ length }) {
        // Blocking is harmless: the client is waiting for the model.
        if (length === 1) execFileSync('sh', ['-c', UNTIL_BUILT], { env: bareEnv(home.dir), timeout: 60_000 });
        return length < 2 ? writeStep(tool_input.file_path, tool_input.content) : undefined;
      },
    });
    expect(results[0]).toMatchObject({ isError: true, text: expect.stringContaining('still building') });
    expect(results[1]?.text).toContain('[branch]');
  });

  test('a global install lists each skill', async () => {
    const { dir } = await new Home().installShared();
    const { stdout } = await runClient({ home: dir, cwd: scratchDir(), script: [], args: ['--verbose'] });
    expect(listed(stdout).skills).toEqual(expect.arrayContaining(SKILLS));
  });
});

test('tabs that start together build once, and a new version builds again', async () => {
  const [home, root] = [new Home(), prebuilt()];
  const starts = await Promise.all([1, 2, 3].map(() => fire(home, root, 'SessionStart')));
  expect(starts.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(home.read('builds')).toBe('built\n');

  put(root, { '.claude-plugin/plugin.json': printed({ version: '9.0.0' }) });
  await fire(home, root, 'SessionStart');
  expect([home.read('builds'), home.read('.claude/strut/plugin-version')]).toEqual(['built\nbuilt\n', '9.0.0\n']);
});

test('a change of settings is an alarm only when it disables the plugin', async () => {
  const [home, root] = [new Home(), prebuilt()];
  await fire(home, root, 'SessionStart');
  const answerTo = async (enabled: boolean) => {
    put(home.dir, { '.claude/settings.json': printed({ enabledPlugins: { 'strut@strut': enabled } }) });
    const { stdout, stderr } = await fire(home, root, 'ConfigChange', {
      source: 'user_settings',
      file_path: home.settings,
    });
    return stdout + stderr;
  };
  expect(await answerTo(true)).toBe('');
  expect(await answerTo(false)).toContain('disables the strut plugin');
});

test('after a failed build, writes are refused with its cause and the rest goes on', async () => {
  const [home, root] = [new Home(), pluginRunning('echo no compiler; exit 1')];
  const cause = expect.stringContaining('no compiler');
  expect(await fire(home, root, 'SessionStart')).toMatchObject({ code: 1, stderr: cause });
  // A build that seems to be under way keeps the refusals from starting one.
  put(home.strutDir, { 'plugin-setup.lock': `${process.pid}\n` });

  for (const call of [writeOnMain(), { tool_name: 'mcp__files__put', tool_input: { tool_name: 'Read' } }]) {
    expect(await fire(home, root, 'PreToolUse', call)).toMatchObject({ code: 2, stderr: cause });
  }
  const read = { tool_name: 'Read', tool_input: { file_path: join(home.dir, 'notes.md') } };
  for (const event of ['PreToolUse', 'UserPromptSubmit', 'Stop']) {
    expect(await fire(home, root, event, read)).toEqual({ code: 0, stdout: '', stderr: '' });
  }
});

test('beside a global install, the plugin leaves each event to it', async () => {
  const [home, root] = [new Home(), prebuilt()];
  await fire(home, root, 'SessionStart');
  await home.install();
  for (const event of ['SessionStart', 'PreToolUse']) {
    expect(await fire(home, root, event, writeOnMain())).toEqual({ code: 0, stdout: '', stderr: '' });
  }
  expect((await home.writeOnMain()).gates).toContain('branch');
  expect((await home.strut(['install', '--plugin', '1.0.0'])).code).toBe(1);
  expect(existsSync(join(home.strutDir, 'plugin-version'))).toBe(false);
});
