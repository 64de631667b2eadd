import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isSpecWritten } from '../../../src/project/repo/specs/spec-text.ts';
import { walkFiles } from '../../../src/shared/files.ts';
import { readMustNeverRules } from '../../../src/workflow/specs/must-never.ts';
import { bashStep, runClient, writeStep } from '../../support/real-client.ts';
import { scene } from '../../support/scene.ts';
import { exec, installedHome, put, scratchDir } from '../../support/scratch.ts';

const SETTINGS = '.claude/settings.json';

const NODE = {
  'package.json': JSON.stringify({ scripts: { test: 'node --test', build: 'node --check src/sum.js' } }),
  'src/sum.js': 'exports.sum = (a, b) => a + b;\n',
  'test/sum.test.js': "require('node:assert').equal(require('../src/sum.js').sum(1, 2), 3);\n",
};
const PYTHON = {
  'pyproject.toml': '[project]\nname = "shop"\nversion = "1"\n',
  'shop/__init__.py': 'TOTAL = 3\n',
  'tests/test_shop.py': 'import shop\n\ndef test_total():\n    assert shop.TOTAL == 3\n',
};
const GO = {
  'api/go.mod': 'module shop\n\ngo 1.18\n',
  'api/sum.go': 'package shop\n\nconst Total = 3\n',
  'api/sum_test.go': 'package shop\n',
};

function project(files = {}) {
  const here = scene();
  here.repo.init().commit({ 'README.md': 'Shop\n', ...files });
  return here;
}
const kit = (here, ...more) => here.person('init', '--kit', ...more);
const read = (here, path) => readFileSync(join(here.dir, path), 'utf8');
const changes = (here) => here.repo.ask('status', '--short', '--ignored');

test.for([
  ['Node', NODE, 'npm --version', 'npm run test', '`src/` | source'],
  ['Python', PYTHON, 'python3 -m pytest --version', 'python3 -m pytest', '`tests/` | test'],
  ['Go', GO, 'go version', '(cd ./api && go test ./...)', '`api/` | source and test'],
])('%s gets commands that run, and a second run changes nothing', { timeout: 240_000 }, async (row, { skip }) => {
  const [, files, probe, command, layout] = row;
  const here = project(files);
  const shell = (line) => exec('bash', ['-ec', line], { home: here.home, cwd: here.dir });
  skip((await shell(probe)).code !== 0, `\`${probe}\` fails here`);

  expect((await kit(here)).code).toBe(0);
  here.repo.commit();
  const agents = read(here, 'AGENTS.md');
  expect(agents).toContain(command);
  expect(agents).toContain(layout);
  expect(await shell(/```sh\n([^`]+)```/.exec(agents)[1])).toMatchObject({ code: 0 });

  expect((await kit(here)).stdout).toMatch(/\)\nNothing changed\.\n$/);
  expect(here.repo.ask('status', '--short')).toBe('');
});

test('a dry run writes nothing, and lists what a real one writes', async () => {
  const here = project({ ...NODE, '.gitignore': 'tmp\n' });
  const actions = async (...more) =>
    JSON.parse((await kit(here, '--json', ...more)).stdout).files.map(({ path, action }) => [path, action]);
  const planned = await actions('--dry-run');
  expect(changes(here)).toBe('');
  expect(await actions()).toEqual(planned);
});

test('what is there keeps its bytes', async () => {
  const settings = '\uFEFF{\r\n\t"model":   "opus",\r\n\t"permissions": {"deny": ["Bash(npm run build *)"]}\r\n}';
  const own = { 'CLAUDE.md': 'Mine\n', 'AGENTS.md': 'Ours\n', '.strut.yml': '', '.claude/rules/security.md': 'x' };
  const here = project({ ...NODE, ...own, [SETTINGS]: settings, '.gitignore': '.env\r\ntmp', 'dist/a.js': '' });
  const { stdout } = await kit(here);
  for (const [path, text] of Object.entries(own)) expect(read(here, path)).toBe(text);
  for (const advice of ['`docs: block`', '`@AGENTS.md`', '`npm run test`']) expect(stdout).toContain(advice);

  const after = read(here, SETTINGS);
  expect(after.startsWith(settings.slice(0, -4))).toBe(true);
  expect(after).not.toMatch(/[^\r]\n/);
  expect(JSON.parse(after.slice(1)).permissions.allow).toEqual(['Bash(npm run test *)']);
  expect(read(here, '.gitignore')).toMatch(/^\.env\r\ntmp\r\n\r\n# .*\r\n\.env\.local\r\n.*node_modules/s);
  expect(read(here, '.gitignore')).not.toContain('dist');
});

test.each([
  [SETTINGS, '{"permissions": {"allow": "all"}}'],
  [SETTINGS, '{"a": 1,}'],
  ['.strut.yml', 'gates: ['],
])('a bad %s stops it before any write', async (path, text) => {
  const here = project({ ...NODE, [path]: text });
  expect(await kit(here)).toMatchObject({ code: 2, stderr: expect.stringContaining(path) });
  expect(changes(here)).toBe('');
});

test('it writes nothing through a link out of the project, nor into the home folder', async () => {
  const [here, outside] = [project(NODE), scratchDir()];
  here.repo.link('.claude', outside);
  expect((await kit(here)).stdout).toContain('outside the project');
  expect(readdirSync(outside)).toEqual([]);
  const home = scene('no-git');
  expect((await kit(scene(() => home.repo, home.dir))).code).toBe(1);
});

test('an agent gets all but the permissions, and can commit it on main', async () => {
  const here = project(NODE);
  expect((await here.strut('init', '--kit')).stdout).toContain('may not widen its own permissions');
  expect(existsSync(join(here.dir, SETTINGS))).toBe(false);
  expect(await here.call('Bash', { command: 'git add -A && git commit -m Kit' })).toMatchObject({ gates: [] });
});

test('the kit is no spec and asks for no negative test, and docs are now required', async () => {
  const here = project(NODE);
  here.repo.branch('001-cart');
  await kit(here);
  expect((await here.askWrite('src/a.js')).gates).toContain('spec-gate');
  expect(isSpecWritten(read(here, 'docs/templates/SPEC.md'))).toBe(false);
  expect(readMustNeverRules({ root: here.dir, policy: { specs: { security_rules: ['.claude/rules/**'] } } })).toEqual(
    [],
  );
  for (const file of walkFiles(join(here.dir, 'docs'))) expect(readFileSync(file, 'utf8')).not.toContain('{{');

  here.repo.git('switch', '-q', 'main').commit().branch('fix/sum');
  here.repo.put({ 'src/sum.js': 'sum();\n', 'test/more.test.js': 'check();\n' });
  const answer = await here.call('Bash', { command: 'git add -A && git commit -m Sum' });
  expect(answer).toMatchObject({ decision: 'deny', gates: ['docs'] });
});

test('an installed strut has the kit', async () => {
  const [here, home] = [project(), await installedHome()];
  expect((await exec(join(home, '.local/bin/strut'), ['init', '--kit'], { home, cwd: here.dir })).code).toBe(0);
  expect(read(here, 'AGENTS.md')).toContain('[ADAPT] No test command');
  expect(read(here, 'specs/constitution.md')).toContain('Fix the pattern');
});

test('the real client scopes a rule by `paths`, not `globs`, and follows the permissions', async () => {
  const here = project({ ...NODE, 'src/db/orders.js': '1;\n' });
  await kit(here);
  here.repo.put({ '.claude/rules/other.md': '---\nglobs: ["nowhere/**"]\n---\nScoped by globs\n' });
  const trusted = { projects: { [here.dir]: { hasTrustDialogAccepted: true } } };
  put(here.home, { '.claude.json': JSON.stringify(trusted) });
  const reading = (path) => ({ tool: 'Read', input: { file_path: join(here.dir, path) } });
  const { requests, results } = await runClient({
    home: here.home,
    cwd: here.dir,
    args: ['--permission-mode', 'acceptEdits'],
    script: [
      reading('package.json'),
      reading('src/db/orders.js'),
      bashStep('npm run build'),
      bashStep('npm run other'),
      writeStep(join(here.dir, 'package.json'), '{}'),
    ],
  });
  const sent = requests.filter(({ tools }) => tools?.length).map((request) => JSON.stringify(request));
  for (const text of ['Scoped by globs', 'Behavioural traps', 'npm run build']) expect(sent[0]).toContain(text);
  expect(sent.slice(0, 3).map((it) => it.includes('only by a new migration'))).toEqual([false, false, true]);
  expect(results[2].isError).toBe(false);
  expect(results[3].text).toMatch(/approval|permission/);
  expect(read(here, 'package.json')).toBe(NODE['package.json']);
});

test('the contracts table lists the groups that policy has', async () => {
  const here = project({ '.strut.yml': 'gates:\n  file-contracts:\n    groups: [[api.yml, client/]]\n' });
  await kit(here);
  expect(read(here, 'CLAUDE.md')).toContain('| `api.yml`, `client/` | [ADAPT] |');
});
