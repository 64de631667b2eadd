import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isSpecWritten } from '../../../src/project/repo/specs/spec-text.ts';
import { walkFiles } from '../../../src/shared/files.ts';
import { readMustNeverRules } from '../../../src/workflow/specs/must-never.ts';
import { scene } from '../../support/scene.ts';
import { scratchDir } from '../../support/scratch.ts';
import { kit, NODE, project, read } from './kit-project.ts';

const SETTINGS = '.claude/settings.json';

const changes = (here) => here.repo.ask('status', '--short', '--ignored');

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
  here.repo.put({ 'src/sum.js': 'sum();\n', 'test/more.test.js': 'check(3);\n' });
  const answer = await here.call('Bash', { command: 'git add -A && git commit -m Sum' });
  expect(answer).toMatchObject({ decision: 'deny', gates: ['docs'] });
});

test('the contracts table lists the groups that policy has', async () => {
  const here = project({ '.strut.yml': 'gates:\n  file-contracts:\n    groups: [[api.yml, client/]]\n' });
  await kit(here);
  expect(read(here, 'CLAUDE.md')).toContain('| `api.yml`, `client/` | [ADAPT] |');
});
