import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { readText } from '../../src/shared/files.ts';
import { adviceIn } from '../support/advice.ts';
import { prepared } from '../support/prepared.ts';
import { during, must, started, workflow } from '../support/running-workflow.ts';
import { type Scene, scene } from '../support/scene.ts';
import { exec } from '../support/scratch.ts';
import { repo, SPEC, TEST } from '../support/worlds.ts';
import { HALF_EDITED, leaveWork, THEIRS, workOf } from './checks/uncommitted-work.ts';

const CODE = { 'src/cart.js': 'export const total = ([a, b]) => a + b;\n' };

/** On a branch that meets every other gate. */
async function running(steps: object[] = [{ id: 'work' }], files = {}): Promise<Scene> {
  const committed = { 'workflows/flow.yml': JSON.stringify({ name: 'flow', steps }), ...files };
  const build = (dir: string) =>
    leaveWork(repo(dir, committed).branch('001-cart').commit({ 'tests/cart.test.js': TEST }).push());
  const s = scene((dir) => prepared(['uncommitted work', committed], dir, build));
  await must(workflow(s, 'start', 'flow'));
  return s;
}

const bash = (s: Scene, command: string) => s.call('Bash', { command });

test('the start says what is left alone, but takes the spec of a work branch', async () => {
  const s = scene((dir) =>
    repo(dir)
      .branch('002-search')
      .put({ ...THEIRS, 'specs/002-search/spec.md': SPEC }),
  );
  expect(await must(workflow(s, 'start', 'feature'))).toMatch(/^Left alone.*: src\/util\.js, customers\.csv\. /);
  await must(workflow(s, 'complete', 'spec'));
});

describe('during a run', () => {
  // The commands are only judged, so the cases share one run.
  let s: Scene;
  beforeAll(async () => {
    const manifest = { type: 'module', scripts: { format: 'prettier --write "src/**/*.js"' } };
    s = await running(undefined, { 'package.json': JSON.stringify(manifest) });
    s.repo.put(CODE);
  });

  test.each([
    ['rm customers.csv', 'change or delete'],
    ['rm -r app', 'change or delete'],
    ['mv customers.csv data.csv', 'change or delete'],
    ['sed -i s/a/b/ src/util.js', 'change or delete'],
    ['echo x > docs/guide.md', 'change or delete'],
    ['git rm -f README.md', 'change or delete'],
    ['git add -A', 'stage or commit'],
    ['git add src', 'stage or commit'],
    ['git commit -am Work', 'stage or commit'],
    ['git add src/cart.js && git commit -m Work', 'stage or commit'],
    ['git stash', 'stash or unstage'],
    ['git stash -u -- customers.csv', 'stash or unstage'],
    ['git reset', 'stash or unstage'],
    ['npx prettier --write .', 'reformat'],
    ['npm run format', 'reformat'],
    ['ruff check --fix', 'reformat'],
    ['git add src/cart.js && git commit -m Work -- src/cart.js', undefined],
    ['git stash push -- src/cart.js', undefined],
    ['npx prettier --write src/cart.js tests', undefined],
    ['npx prettier --check .', undefined],
    ['cat customers.csv', undefined],
  ])('%s: %s', async (command, harm) => {
    const { decision, text } = await bash(s, command);
    expect(decision, text).toBe(harm ? 'deny' : 'pass');
    if (harm) expect(text).toContain(`[workflow-gate] This would ${harm} the person's uncommitted work`);
  });
});

test("once the run has finished, its work is committed without the person's, by following the refusal", async () => {
  const s = await running();
  const before = workOf(s.repo);
  await must(workflow(s, 'complete'));
  s.repo.put({ ...CODE, 'app/[i].txt': 'ours\n' }).git('rm', '-q', 'TODO.md');
  const [{ run }] = adviceIn((await bash(s, 'git add -A && git commit -m Work')).text);
  expect(await bash(s, run)).toMatchObject({ decision: 'pass' });
  expect(await exec('bash', ['-c', run], { home: s.home, cwd: s.dir })).toMatchObject({ code: 0 });
  expect(s.repo.ask('show', '--format=', '--name-only').split('\n')).toEqual(['TODO.md', 'app/[i].txt', 'src/cart.js']);
  expect(workOf(s.repo)).toEqual(before);

  s.repo.git('switch', '-qc', 'chore/other');
  expect(await bash(s, 'rm customers.csv')).toMatchObject({ decision: 'pass' });
});

test('a file joins the run only when the person says so', async () => {
  const s = await running([{ id: 'work', run: 'commit' }]);
  const refusal = await s.askWrite('src/util.js');
  expect(refusal.text).toContain('`strut-workflow include src/util.js`');
  expect(await bash(s, 'cd src && strut-workflow include util.js')).toMatchObject({
    decision: 'ask',
    text: expect.stringContaining('hands your uncommitted work in src/util.js to the run'),
  });
  await must(workflow(s, 'include', 'src'));
  expect(await s.write('src/util.js')).toMatchObject({ decision: 'pass' });
  await must(workflow(s, 'complete'));
  expect(s.repo.ask('show', '--format=', '--name-only')).toBe('src/util.js');
});

test("a file that the person has stashed is the run's once the agent writes it", async () => {
  const s = await running([{ id: 'work', run: 'commit' }]);
  s.repo.git('stash', 'push', '--', 'src/util.js');
  expect(await s.write('src/util.js')).toMatchObject({ decision: 'pass' });
  await must(workflow(s, 'complete'));
  expect(s.repo.ask('show', '--format=', '--name-only')).toBe('src/util.js');
});

test("checks neither fail on the person's files, nor pass thanks to them", async () => {
  const s = await running(undefined, { '.strut.yml': 'checks: { test: node tests/cart.test.js }' });
  s.repo.put(CODE);
  expect(await must(s.strut('verify', 'test'))).toContain("without the person's uncommitted changes");
  s.repo.put({ 'src/cart.js': `import fs from 'node:fs';\nfs.readFileSync('customers.csv');\n${CODE['src/cart.js']}` });
  expect(await s.strut('verify', 'test')).toMatchObject({ code: 1, stdout: expect.stringContaining('ENOENT') });
});

test("a check that rewrites code reaches the run's files, and never the person's", async () => {
  const lint = 'sed -i s/const/let/ src/*.js';
  const s = await running(undefined, { '.strut.yml': JSON.stringify({ checks: { lint } }) });
  expect(await must(s.strut('verify', 'lint'))).toContain('src/cart.js changed while the checks ran');
  expect(readText(join(s.dir, 'src/cart.js'))).toContain('export let');
  expect(readText(join(s.dir, 'src/util.js'))).toBe(HALF_EDITED);
});

test('what a script overwrites is saved, and the person is told where', async () => {
  const s = await running();
  s.repo.put({ 'customers.csv': 'saved since the start\n' });
  const { notice, text } = await during(s, 'node tidy.js', () => s.repo.put({ 'customers.csv': null }));
  const [, copy] = /customers\.csv changed .* is in (.*)/.exec(notice);
  expect(readFileSync(join(copy, 'customers.csv'), 'utf8')).toBe('saved since the start\n');
  expect(text).not.toContain('strut restore');
});

describe('a file that changes in a step which may not change it', () => {
  const STEPS = [
    { id: 'tests', allow: { write: ['test'] } },
    { id: 'code', allow: { write: ['source'] } },
    { id: 'commit', run: 'commit' },
  ];

  test('is kept, and left out of the run', async () => {
    const s = await running(STEPS);
    s.repo.put(CODE);
    const { stderr } = await workflow(s, 'complete');
    expect(stderr).toContain('Next: run `strut-workflow exclude src/cart.js`');
    expect(stderr).not.toContain('restore');
    await must(workflow(s, 'exclude', 'src/cart.js'));
    for (const _ of STEPS) await must(workflow(s, 'complete'));
    expect(s.repo.ask('status', '--porcelain')).toContain(' M src/cart.js');
  });

  test("cannot be excluded by the agent if it is the run's own frozen test", async () => {
    const s = await running(STEPS);
    s.repo.put({ 'tests/new.test.js': TEST });
    await must(workflow(s, 'complete'));
    s.repo.put({ 'tests/new.test.js': '// gutted\n' });
    expect((await workflow(s, 'complete')).stderr).toContain('strut-workflow back tests');
    expect(await workflow(s, 'exclude', 'tests')).toMatchObject({ code: 1 });
  });
});

describe('strut restore', () => {
  test.each([
    'strut restore .',
    'strut restore src',
    'strut restore src/*.js',
    'git diff --name-only | xargs strut restore',
  ])('is refused as `%s`', async (command) => {
    expect(await bash(scene('ready'), command)).toMatchObject({ decision: 'deny', gates: ['danger'] });
  });

  test('takes no folder from an agent, even from inside a script', async () => {
    const s = scene('ready');
    expect(await s.strut('restore', '.')).toMatchObject({ code: 1, stderr: expect.stringContaining('name each file') });
    expect(s.repo.ask('status', '--porcelain')).toBe('M src/util.js');
  });

  test('warns of undoing an edit from before the session, and asks before it sweeps away several', async () => {
    const s = scene('ready');
    s.repo.put({ 'customers.csv': 'private\n' });
    await s.fire('SessionStart', { source: 'startup' });
    s.repo.put(CODE);
    expect(await bash(s, 'strut restore src/cart.js')).toMatchObject({ decision: 'pass', gates: [] });
    expect(await bash(s, 'strut restore src/util.js')).toMatchObject({ decision: 'pass', gates: ['danger'] });
    expect(await bash(s, 'strut restore src/util.js customers.csv')).toMatchObject({ decision: 'ask' });
  });

  test("leaves a run's excluded file alone", async () => {
    const s = await started(scene('ready'), [{ id: 'work' }]);
    s.repo.put({ 'src/util.js': HALF_EDITED });
    expect((await s.strut('restore', 'src/util.js')).code).toBe(1);
    expect(readText(join(s.dir, 'src/util.js'))).toBe(HALF_EDITED);
  });
});

describe("a refusal does not advise stashing the person's work", () => {
  let s: Scene;
  beforeAll(async () => {
    s = await running();
  });

  test.each(['git checkout src/util.js', 'git restore .', 'git reset --hard', 'git clean -fd', 'git switch -f main'])(
    '%s',
    async (command) => {
      const { text } = await bash(s, command);
      expect(text).toMatch(/\[danger\] This throws away .*(src\/util.js|customers.csv).* Next: leave that alone/);
      expect(text).not.toContain('git stash');
    },
  );
});
