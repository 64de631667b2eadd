import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inProject, putGlobal, refusing, sceneWith } from '../../support/custom-modules.ts';
import { ROOT } from '../../support/environment.ts';
import { exec, installedHome, put, scratchDir } from '../../support/scratch.ts';

const tsc = (dir, ...args) => exec(join(ROOT, 'node_modules/.bin/tsc'), args, { home: dir, cwd: dir });

const MISTYPED = refusing('typed').replace("refuse('No.', 'stop')", "refuse('No.')");

test('from an install, a new module passes its cases and tsc, and judges once trusted', async () => {
  const here = sceneWith({}, await installedHome());
  const strut = (...args) => exec(join(here.home, '.claude/strut/bin/strut'), args, { home: here.home, cwd: here.dir });
  expect((await strut('module', 'new', 'unfinished')).code).toBe(0);
  expect(await strut('module', 'test')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('3 cases, 0 failed'),
  });
  expect((await strut('module', 'list')).stdout).toMatch(/unfinished +project module +skipped/);
  await strut('trust');
  const command = "echo '// DO NOT COMMIT' > a.js && git add a.js && git commit -m A";
  expect((await here.call('Bash', { command })).gates).toContain('unfinished');

  expect(await tsc(here.dir, '-p', '.strut/modules')).toMatchObject({ code: 0, stdout: '' });
  here.repo.put(inProject({ 'typed.ts': MISTYPED }));
  expect((await tsc(here.dir, '-p', '.strut/modules')).stdout).toMatch(/typed\.ts.*Expected 2-3 arguments/);
});

test('as a dependency, strut/module has types and runs', async () => {
  const dir = put(scratchDir(), { 'good.mts': refusing('good'), 'bad.mts': MISTYPED });
  for (const part of ['package.json', 'dist/package.json', 'dist/module.mjs', 'dist/module.d.mts'])
    cpSync(join(ROOT, part), join(dir, 'node_modules/strut', part));
  const { stdout } = await tsc(dir, '--strict', '--module', 'nodenext', 'good.mts', 'bad.mts');
  expect(stdout.trim()).toMatch(/^bad\.mts.*Expected 2-3 arguments.*$/);
  const use = "import('./good.mjs').then(async (m) => console.log((await m.default.check()).problem))";
  expect((await exec(process.execPath, ['-e', use], { home: dir, cwd: dir })).stdout).toBe('No.\n');
});

test.each(['docs/modules.md', 'kit/templates/module.md'])('the module in %s loads and passes tsc', async (page) => {
  const [, text, id] = /```ts\n(.*?id: '(.+?)'.*?)```/s.exec(readFileSync(join(ROOT, page), 'utf8'));
  const here = sceneWith();
  await here.person('module', 'new', '--global', id);
  putGlobal(here.home, { [`${id}.ts`]: text });
  expect((await here.person('module', 'list')).stdout).toMatch(new RegExp(`${id} +global module +block`));
  expect(await tsc(here.home, '-p', '.claude/strut/modules')).toMatchObject({ code: 0 });
});
