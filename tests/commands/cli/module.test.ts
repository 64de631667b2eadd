import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inProject, moduleText, refusing, sceneWith } from '../../support/custom-modules.ts';
import { put, runStrut, scratchDir } from '../../support/scratch.ts';

test.each([
  ['../up', 2, /one word/],
  ['branch', 2, /already uses/],
  ['mine', 1, /already has/],
])('`module new %s` is refused', async (name, code, message) => {
  const here = sceneWith(inProject({ 'mine.js': '' }));
  expect(await here.person('module', 'new', name)).toMatchObject({ code, stderr: expect.stringMatching(message) });
});

test.each([
  ['a wrong verdict', refusing('a'), '- { name: n, bash: ls, expect: pass }', 1, /Expected pass, got deny/],
  ['other words', refusing('a'), '- { name: n, bash: ls, expect: deny, says: Yes }', 1, /to say "Yes"/],
  [
    'a throw',
    moduleText('a', 'throw new Error("x");'),
    '- { name: n, write: a, expect: deny }',
    1,
    /\.strut\/modules\/a\.ts:5: x/,
  ],
  [
    'an unknown option',
    refusing('a'),
    '- { name: n, bash: ls, options: { b: 1 }, expect: deny }',
    1,
    /Unknown key `b`/,
  ],
  ['no call', refusing('a'), '- { name: n, expect: pass }', 2, /cases\.yml:1:3: A case needs/],
  ['a file outside', refusing('a'), '- { name: n, bash: ls, files: { ../x: y }, expect: pass }', 2, /stays inside/],
  ['Stop', refusing('a').replace('PreToolUse', 'Stop'), '- { name: n, event: Stop, expect: deny }', 0, /ok/],
])('`module test` with %s', async (_, text, cases, code, message) => {
  const exit = await sceneWith(inProject({ 'a.ts': text, 'a.cases.yml': cases })).person('module', 'test', 'a');
  expect([exit.code, exit.stdout + exit.stderr]).toEqual([code, expect.stringMatching(message)]);
});

// A module's standard error goes straight to that of the process, so this needs the built program.
test('`module test` with debugging', async () => {
  const text = moduleText('a', 'console.error("here");');
  const { home, dir } = sceneWith(inProject({ 'a.ts': text, 'a.cases.yml': '- { name: n, bash: ls, expect: pass }' }));
  const exit = await runStrut(['module', 'test', 'a'], { home, cwd: dir });
  expect(exit).toMatchObject({ code: 0, stderr: expect.stringMatching(/here/) });
});

test("a new module writes nothing through a repository's links", async () => {
  const here = sceneWith({});
  const outside = put(scratchDir(), { profile: 'mine\n' });
  const folder = join(here.dir, '.strut/modules');
  mkdirSync(folder, { recursive: true });
  symlinkSync(join(outside, 'profile'), join(folder, 'strut-module.d.ts'));
  symlinkSync(join(outside, 'absent'), join(folder, 'tsconfig.json'));
  expect((await here.person('module', 'new', 'fresh')).code).toBe(0);
  expect(readFileSync(join(outside, 'profile'), 'utf8')).toBe('mine\n');
  expect(existsSync(join(outside, 'absent'))).toBe(false);
});
