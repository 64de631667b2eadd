import {
  appendFileSync,
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { builtInGates } from '../../../modules/index.ts';
import { diagnose } from '../../../src/commands/doctor/doctor.ts';
import { STAGES } from '../../../src/commands/doctor/scenario.ts';
import { stopResident } from '../../../src/hook/resident/address.ts';
import { walkFiles } from '../../../src/shared/files.ts';
import { CLAUDE } from '../../support/environment.ts';
import { checkoutOf, Home } from '../../support/home.ts';
import { exec, put, scratchDir } from '../../support/scratch.ts';
import { worlds } from '../../support/worlds.ts';
import { barePath, diagnosis, strut } from './run-doctor.ts';

const POLICY = '.claude/strut/policy.yml';
const OFF = '{"disableAllHooks": true}';

const cloned = (files) => worlds.main(join(scratchDir(), 'shop')).commit(files).dir;
const shop = (files: Record<string, string> = {}) => put(worlds.main(join(scratchDir(), 'shop')).dir, files);
const matching = (pattern: string | RegExp) => expect.arrayContaining([expect.stringMatching(pattern)]);

function editSettings(home: Home, change: (settings: Record<string, Record<string, unknown>>) => object): void {
  writeFileSync(home.settings, JSON.stringify(change(JSON.parse(readFileSync(home.settings, 'utf8')))));
}

const removeEntry = (home: Home) => editSettings(home, (it) => ({ ...it, hooks: { ...it.hooks, PreToolUse: [] } }));

/** An install whose log and database hold a record, and that no process has open. */
async function usedHome(): Promise<Home> {
  const home = await new Home({ [POLICY]: 'resident: { enabled: false }' }).installShared();
  await home.writeOnMain();
  return home;
}

/** Each line that the doctor prints for a call that it tries. */
const PROBES = [
  ...builtInGates.flatMap(({ id, probe }) => (probe ? { check: id, ...probe } : [])),
  ...Object.values(STAGES).flatMap(({ honest }) => (honest ? { check: 'honest work', ...honest } : [])),
];

test('every gate that checks anything has a probe', () => {
  const idsWith = (key: 'check' | 'probe') => builtInGates.filter((gate) => gate[key]).map(({ id }) => id);
  expect(idsWith('probe')).toEqual(idsWith('check'));
});

describe('a good install', () => {
  test('exits 0, shows each gate at work, and only warns of what is optional', async () => {
    const home = await new Home().installShared();
    const { code, lines } = await diagnosis(home, { cwd: shop({ 'go.mod': 'module shop\n' }) });
    expect(code).toBe(0);
    for (const { check, description } of PROBES)
      expect(lines.filter((line) => line.startsWith(`ok ${check}:`) && line.endsWith(description))).toHaveLength(1);
    for (const absent of ['claude: claude is not on PATH', 'gh: gh is not on PATH', 'stack: `go` is not installed'])
      expect(lines).toEqual(matching(`warn ${absent}`));
  });

  test('suggests a secret scan for CI where there is none', async () => {
    const cwd = cloned({ '.github/workflows/secret-scan.yml': null });
    const { code, lines } = await diagnosis(await new Home().installShared(), { cwd });
    expect(code).toBe(0);
    expect(lines).toEqual(matching('warn CI scan: No CI file'));
  });

  test("reads the client's version", async () => {
    const PATH = await barePath();
    symlinkSync(CLAUDE, join(PATH, 'claude'));
    const { stdout } = await strut(await new Home().installShared(), ['doctor'], { env: { PATH } });
    expect(stdout).toMatch(/^ok +claude +\d+\.\d+\.\d+$/m);
    expect(stdout).toContain('strut is working');
  });

  test("leaves no trace in the person's records, project or temporary folder, and asks no fleet", async () => {
    const home = await usedHome();
    const [cwd, TMPDIR] = [shop(), scratchDir()];
    const files = () =>
      [...walkFiles(home.dir), ...walkFiles(cwd)]
        .filter((path) => !/\/parsed\/|-shm$/.test(path))
        .map((path) => `${path} ${statSync(path).size} ${statSync(path).mtimeMs}`);
    const before = files();
    const env = { TMPDIR, CLAUDECODE: '1', CLAUDE_PID: `${process.pid}`, CLAUDE_PROJECT_DIR: cwd };
    const fleet = {
      STRUT_S3_BUCKET: 'fleet',
      AWS_ENDPOINT_URL: 'http://127.0.0.1:1',
      AWS_EC2_METADATA_DISABLED: 'true',
    };
    expect((await diagnosis(home, { cwd, env: { ...env, ...fleet } })).failures).toEqual([]);
    expect(files()).toEqual(before);
    expect(readdirSync(TMPDIR)).toEqual([]);
  });
});

describe('exits 1 with the cause and a fix', () => {
  const inProject = (files: Record<string, string>) => (_: Home, cwd: string) => put(cwd, files);
  const inUser = (more: object) => (home: Home) => editSettings(home, (it) => ({ ...it, ...more }));

  test.each<[string, (home: Home, cwd: string) => unknown, RegExp]>([
    ['a hook entry removed', removeEntry, /missing or altered hooks for PreToolUse.*--fix/],
    [
      'hooks disabled by the user',
      inUser({ disableAllHooks: true }),
      /HOME\/.claude\/settings.json sets "disableAllHooks"/,
    ],
    [
      'by the project',
      inProject({ '.claude/settings.json': OFF }),
      /shop\/.claude\/settings.json sets "disableAllHooks"/,
    ],
    ['locally', inProject({ '.claude/settings.local.json': `\uFEFF${OFF}\r\n` }), /local.json sets "disableAllHooks"/],
    ['safe mode', inUser({ env: { CLAUDE_CODE_SAFE_MODE: '1' } }), /sets "env.CLAUDE_CODE_SAFE_MODE"/],
    ['a mistyped setting', inUser({ permissions: { allow: 'Bash' } }), /"permissions.allow" .* skips the whole file/],
    ['broken user settings', (home) => appendFileSync(home.settings, '}'), /settings.json:\d+:1: not valid JSON/],
    ['broken project settings', inProject({ '.claude/settings.json': '{"a": 1,}' }), /:1:8: .*trailing comma/],
    [
      'the runtime deleted',
      (home) => rmSync(join(home.strutDir, 'runtime'), { recursive: true }),
      /runtime is missing/,
    ],
    [
      'an invalid global policy',
      (home) => put(home.dir, { [POLICY]: 'gates: { branch: sometimes }' }),
      /policy.yml:1:/,
    ],
    ['an invalid project policy', inProject({ '.strut.yml': 'gatez: {}' }), /\.strut.yml:1:/],
    ['an invalid workflow', inProject({ 'workflows/ship.yml': 'name: ship\nsteps: 3\n' }), /ship.yml:\d/],
    [
      'a module that does not load',
      (home) => put(home.strutDir, { 'modules/mine.ts': 'export default {' }),
      /mine does not load: .*mine\.ts/,
    ],
    ['a log that is no file', (home) => put(home.strutDir, { 'audit.jsonl/x': '' }), /audit.jsonl is not a file/],
  ])('%s', async (_, damage, cause) => {
    const [home, cwd] = [await new Home().installShared(), shop()];
    damage(home, cwd);
    const { code, stderr } = await strut(home, ['doctor'], { cwd });
    expect([code, stderr]).toEqual([1, expect.stringMatching(cause)]);
    expect(stderr).toContain('Next: ');
  });

  test('the runtime deleted, through install.sh --check', async () => {
    const home = await new Home().installShared();
    rmSync(join(home.strutDir, 'runtime'), { recursive: true });
    const script = join(checkoutOf('install.sh', 'src/commands/install/shell'), 'install.sh');
    expect(await exec('bash', [script, '--check'], { home: home.dir })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/runtime is missing.*Next: .*install\.sh/),
    });
  });

  test('no git', async () => {
    const PATH = await barePath();
    rmSync(join(PATH, 'git'));
    const { code, failures } = await diagnosis(await new Home().installShared(), { env: { PATH } });
    expect([code, failures]).toEqual([1, [expect.stringContaining('git is not on PATH')]]);
  });

  // In this process, since the managed folder is the system's.
  test.each([
    ['managed-settings.json', OFF, 'disableAllHooks'],
    ['managed-settings.json', '{"allowManagedHooksOnly": true}', 'allowManagedHooksOnly'],
    ['managed-settings.d/10-lock.json', '{"strictPluginOnlyCustomization": ["hooks"]}', 'strictPluginOnly'],
  ])('managed: %s with %s', async (file, text, key) => {
    const home = await new Home().installShared();
    const caller = {
      cwd: shop({ '.claude/settings.local.json': '{"disableAllHooks": false}' }),
      env: { HOME: home.dir, PATH: await barePath() },
    };
    const { ok, checks } = await diagnose(caller, builtInGates, { managedDir: put(scratchDir(), { [file]: text }) });
    expect(ok).toBe(false);
    expect(checks.filter(({ status }) => status === 'fail')).toMatchObject([
      { text: expect.stringContaining(`${file} sets "${key}`), next: expect.stringContaining('whoever manages') },
    ]);
  });
});

describe("the person's choices", () => {
  test('a gate that policy turns off or down is reported so, and an untrusted policy leaves the guards on', async () => {
    const home = await new Home({
      [POLICY]: 'gates: { spec-gate: off, test-first: { require: red } }',
    }).installShared();
    const cwd = cloned({ '.strut.yml': 'gates: { branch: warn, danger: off }\nbranches: { protected: [release] }' });
    const untrusted = await diagnosis(home, { cwd });
    expect(untrusted.code).toBe(0);
    for (const line of [
      'off spec-gate: turned off',
      'ok branch: warns',
      'ok danger: refuses',
      'warn policy: .*not trusted',
    ])
      expect(untrusted.lines).toEqual(matching(line));

    await strut(home, ['trust'], { cwd });
    await strut(home, ['waive', 'docs', '--for', '5m', '--reason', 'a spike'], { cwd });
    const trusted = await diagnosis(home, { cwd });
    expect(trusted.code).toBe(0);
    for (const line of ['off danger', 'off docs: waived', 'warn switch: .*a spike'])
      expect(trusted.lines).toEqual(matching(line));
  });

  test.each([
    [['off'], 'only the guards', 'ok danger'],
    [['off', '--all'], 'off everywhere', 'off danger'],
  ])('%s is noticed, and --fix leaves it', async (command, cause, guard) => {
    const [home, cwd] = [await new Home().installShared(), shop()];
    await strut(home, command, { cwd });
    const { code, failures, lines } = await diagnosis(home, { cwd }, '--fix');
    expect([code, failures]).toEqual([1, [expect.stringContaining(cause)]]);
    for (const line of [guard, 'off branch']) expect(lines).toEqual(matching(line));
  });

  test("a cloned project's commands and modules are not run", async () => {
    const stack = { manifests: ['package.json'], checks: { lint: [{ run: 'cat >ran', probe: 'cat >ran' }] } };
    const cwd = cloned({
      'package.json': '{}',
      '.strut/modules/theirs.ts': "throw new Error('loaded');",
      '.strut.yml': JSON.stringify({ stacks: { own: stack }, checks: { test: 'cat >ran' } }),
    });
    const { lines } = await diagnosis(await new Home().installShared(), { cwd });
    for (const line of ['ok stack: .*lint', 'warn module: .*theirs.ts is skipped'])
      expect(lines).toEqual(matching(line));
    expect(existsSync(join(cwd, 'ran'))).toBe(false);
  });
});

describe('--fix', () => {
  test("puts back entries, scripts and agents, and keeps the person's settings", async () => {
    const theirs = { model: 'opus', hooks: { Stop: [{ hooks: [{ type: 'command', command: 'say done' }] }] } };
    const home = await new Home({ '.claude/settings.json': JSON.stringify(theirs) }).installShared();
    removeEntry(home);
    chmodSync(join(home.strutDir, 'hook'), 0o644);
    chmodSync(home.strutDir, 0o755);
    rmSync(join(home.dir, '.claude/agents/strut-implementer.md'));

    const { code, fixed } = await diagnosis(home, {}, '--fix');
    expect([code, fixed.length]).toEqual([0, 4]);
    expect((await home.writeOnMain()).gates).toContain('branch');
    expect(home.read('.claude/strut/audit.jsonl')).toContain('"kind":"doctor"');
    expect(JSON.parse(home.read('.claude/settings.json'))).toMatchObject({
      model: 'opus',
      hooks: { Stop: expect.arrayContaining(theirs.hooks.Stop) },
    });
  });

  test('leaves disableAllHooks, broken settings and an invalid policy to the person', async () => {
    const files = { '.claude/settings.local.json': OFF, '.claude/settings.json': '{', '.strut.yml': 'gatez: {}' };
    const cwd = shop(files);
    const { failures, fixed } = await diagnosis(await new Home().installShared(), { cwd }, '--fix');
    expect([failures.length, fixed]).toEqual([3, []]);
    for (const [path, text] of Object.entries(files)) expect(readFileSync(join(cwd, path), 'utf8')).toBe(text);
  });

  test('moves a corrupt database aside, though not for an agent, and the log refills the new one', async () => {
    const home = await usedHome();
    stopResident(home.strutDir);
    const garbage = 'not a database '.repeat(500);
    for (const part of ['-wal', '-shm']) rmSync(join(home.strutDir, `strut.db${part}`), { force: true });
    writeFileSync(join(home.strutDir, 'strut.db'), garbage);

    const asAgent = await diagnosis(home, { env: { CLAUDECODE: '1' } }, '--fix');
    expect([asAgent.failures, asAgent.fixed]).toEqual([[expect.stringContaining('is corrupt')], []]);

    const { code, lines } = await diagnosis(home, {}, '--fix');
    expect([code, lines]).toEqual([0, matching('ok database: .*sound')]);
    const aside = readdirSync(home.strutDir).find((name) => /corrupt-\d+$/.test(name));
    expect(home.read(`.claude/strut/${aside}`)).toBe(garbage);
    expect((await strut(home, ['log', '--all'])).stdout).toContain('new.js');
  });
});
