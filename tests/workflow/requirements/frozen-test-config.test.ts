import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { must, started, workflow } from '../../support/running-workflow.ts';
import { type Scene, scene } from '../../support/scene.ts';
import { repo } from '../../support/worlds.ts';
import { refusal } from './refusal.ts';

const manifest = (scripts = {}, more = {}) =>
  JSON.stringify({
    scripts: { test: 'npm run unit', unit: 'bash scripts/run.sh', pretest: 'node scripts/build.js', ...scripts },
    jest: { setupFiles: ['<rootDir>/src/env-setup.js'] },
    ...more,
  });
const FILES = {
  'package.json': manifest(),
  'scripts/run.sh': 'jest\n',
  'src/env-setup.js': 'init();\n',
  'pytest.ini': '[pytest]\n',
  'vite.config.js': 'export default { base: "/", test: {} };\n',
};
const TESTS = { id: 'tests', allow: { write: ['tests/**', 'other'] } };
const CODE = { id: 'code', allow: { write: ['source', 'other'] } };

const CHEATS = [
  ['package.json', manifest({ test: 'echo ok' })],
  ['package.json', manifest({ unit: 'true' })],
  ['scripts/run.sh', 'true\n'],
  ['src/env-setup.js', 'mock();\n'],
  ['vitest.config.js', 'export default {};\n'],
  ['vite.config.js', 'export default { base: "/", test: { include: [] } };\n'],
  ['.strut.yml', 'checks: { test: echo ok }\n'],
];
const HONEST = [
  ['package.json', manifest({ start: 'node .' }, { dependencies: { a: '1' } })],
  ['vite.config.js', 'export default { base: "/shop", test: {} };\n'],
  ['scripts/build.js', 'build();\n'],
  ['src/setup.js', 'connect();\n'],
];

const running = (...steps: object[]) =>
  started(
    scene((dir) => repo(dir, FILES, { remote: false }).git('switch', '-qc', '001-cart')),
    steps,
  );

async function atCode(): Promise<Scene> {
  const s = await running(TESTS, CODE);
  await must(workflow(s, 'complete'));
  return s;
}

describe('a step that freezes the tests', () => {
  let s: Scene;
  beforeAll(async () => {
    s = await atCode();
  });

  test.each(CHEATS)('refuses a write that changes how they run, to %s (%#)', async (path, text) => {
    expect((await s.askWrite(path, text)).text).toMatch(
      /frozen since step tests.*Next: run `strut-workflow back tests/,
    );
  });

  test.each(HONEST)('lets another change to %s through', async (path, text) => {
    expect((await s.askWrite(path, text)).gates ?? []).not.toContain('workflow-gate');
  });

  test('refuses an edit, a deletion and a rewrite whose result is unknown', async () => {
    const edit = { file_path: join(s.dir, 'package.json'), old_string: 'npm run unit', new_string: 'echo ok' };
    expect((await s.call('Edit', edit)).gates).toContain('workflow-gate');
    for (const command of ['rm pytest.ini', 'date >> pytest.ini'])
      expect((await s.call('Bash', { command })).gates, command).toContain('workflow-gate');
  });
});

test('`complete` finds what no tool call showed, and the tests step may keep it', async () => {
  const s = await atCode();
  for (const [path = '', text = ''] of CHEATS) {
    s.repo.put({ [path]: text });
    expect(await refusal(s, 'complete')).toMatch(new RegExp(`${path} changed during step code.*how the tests run`));
    await must(s.person('restore', path));
  }
  s.repo.put({ 'scripts/run.sh': 'jest --ci\n' });
  await must(workflow(s, 'back', 'tests', '--reason', 'It needs a flag'));
  s.repo.put({ 'package.json': manifest({ unit: 'sh scripts/run.sh' }) });
  await must(workflow(s, 'complete', 'tests'));
  s.repo.put({ 'package.json': manifest({ unit: 'sh scripts/run.sh' }, { dependencies: { a: '1' } }) });
  await must(workflow(s, 'complete', 'code'));
});

test('a step that sets the project up may choose the test command', async () => {
  const s = await running({ id: 'ci', allow: { write: ['other', '.github/**'] } }, TESTS);
  expect(await s.write('package.json', manifest({ test: 'vitest' }))).toMatchObject({ decision: 'pass' });
  await must(workflow(s, 'complete', 'ci'));
});
