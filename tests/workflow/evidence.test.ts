import { beforeAll, describe, expect, test } from 'vitest';
import { asPerson, must, SOURCE, started, statusOf, TESTS, workflow } from '../support/running-workflow.ts';
import { type Scene, scene } from '../support/scene.ts';

const refusal = async (s: Scene, ...args: string[]) => {
  const { code, stderr } = await workflow(s, ...args);
  expect(code, stderr).toBe(1);
  return stderr;
};

test('red, green, and back to mend a frozen test', async () => {
  const s = await started(scene('no-test'), [
    { id: 'tests', allow: { write: ['test'] }, completion: { require_changed: ['test'], require_failing: true } },
    { id: 'code', allow: { write: ['source'] }, completion: { require_checks: ['lint', 'test'] } },
  ]);
  expect(await refusal(s, 'complete')).toContain('write `tests/cart.test.js`');
  s.repo.put(TESTS);
  await s.strut('verify', 'test');
  await must(workflow(s, 'complete'));

  s.repo.put(SOURCE);
  await must(s.strut('verify', 'test'));
  await must(workflow(s, 'back', 'tests', '--reason', 'a typo'));
  await s.write('tests/search.test.js', TESTS['tests/search.test.js'].replace('nothing', 'none'));
  await must(workflow(s, 'complete', 'tests'));
  expect(await refusal(s, 'complete')).toContain('last run on other code');
  await must(s.strut('verify', 'test'));
  await must(workflow(s, 'complete'));
  expect(await must(s.strut('log'))).toContain('went back from step code to tests: a typo');
});

test('going back has a budget, which a person is not held to', async () => {
  const s = await started(scene(), [{ id: 'a' }, { id: 'b' }]);
  const args = ['back', 'a', '--reason', 'again'];
  expect(await refusal(s, ...args)).toContain('not done yet');
  for (let round = 0; round < 3; round++) {
    await must(workflow(s, 'complete'));
    await must(workflow(s, ...args));
  }
  await must(workflow(s, 'complete'));
  expect(await refusal(s, ...args)).toContain('ask the person');
  await must(s.person('workflow', ...args));
});

describe('the real diff of a step', () => {
  const atDocs = async (world: 'ready' | 'no-git' = 'ready') => {
    const s = await started(scene(world), [
      { id: 'a', allow: { write: ['test'] } },
      { id: 'b', allow: { write: ['docs'] } },
      { id: 'c' },
    ]);
    s.repo.put(TESTS);
    await must(workflow(s, 'complete'));
    return s;
  };

  test.each(['ready', 'no-git'] as const)('holds `complete` and `back` until it is restored, in %s', async (world) => {
    const s = await atDocs(world);
    s.repo.put({ 'src/cart.js': 'x\n', 'src/new.js': 'x\n', 'tests/search.test.js': null, 'README.md': 'Fine\n' });
    const paths = ['src/cart.js', 'src/new.js', 'tests/search.test.js'];
    const refused = await refusal(s, 'complete');
    for (const path of paths) expect(refused).toContain(path);
    expect(refused).not.toContain('restore');
    expect(await refusal(s, 'back', 'a', '--reason', 'x')).toContain('] src/cart.js, src/new.js changed during step b');
    await must(s.strut('restore', ...paths));
    await must(workflow(s, 'complete'));
  });

  test("counts the step's own commits, even through a rebase", async () => {
    const s = await atDocs();
    s.repo
      .commit({ 'src/cart.js': 'x\n' })
      .git('switch', '-q', 'main')
      .git('switch', '-q', '-')
      .git('rebase', '-qf', 'main');
    expect(await refusal(s, 'complete')).toContain('src/cart.js changed during step b');
    expect((await workflow(s, 'exclude', 'src/cart.js')).code).not.toBe(0);
    await must(s.strut('restore', 'src/cart.js'));
    await must(workflow(s, 'complete'));
  });

  test('does not count while a person has waived the gate', async () => {
    const s = await atDocs();
    s.repo.put(SOURCE);
    await refusal(s, 'complete');
    await asPerson(s, ({ grants }) => grants.waive({ gate: 'workflow-gate', reason: 'agreed', branch: '001-cart' }));
    await must(workflow(s, 'complete'));
  });

  test('leaves out earlier work, a merge, ignored files and by-products', async () => {
    const s = await atDocs();
    s.repo.commit().git('worktree', 'add', '-q', '../trunk', 'main').put({ '../trunk/src/theirs.js': 'x\n' });
    s.repo
      .git('-C', '../trunk', 'add', '.')
      .git('-C', '../trunk', 'commit', '-qm', 'Theirs')
      .git('merge', '-q', 'main');
    s.repo.put({ 'dist/a.js': 'x', 'tests/__pycache__/a.pyc': 'x', '.gitignore': 'dist/\n.env\n' });
    expect((await statusOf(s)).missing).toMatchObject([
      { next: expect.stringContaining('`strut-workflow exclude .gitignore`') },
    ]);
  });
});

describe('commands', () => {
  let s: Scene;
  beforeAll(async () => {
    s = await started(scene('ready'), [
      { id: 'build', commands: ['npm run build'] },
      {
        id: 'ship',
        gate: { require_files: ['ok.md'] },
        commands: ['npm run deploy', 'git tag', './ship.sh', 'helm upgrade --install'],
      },
    ]);
  });
  const isHeld = async (command: string) => (await s.call('Bash', { command })).gates.includes('workflow-gate');

  test.each([
    'npm run deploy',
    'npm run --silent deploy -- --prod',
    'npm --prefix web run-script deploy',
    'npm test && CI=1 timeout 60 npm run "deploy" | tail',
    'bash -c "npm run deploy"',
    'git -C . -c a.b=c tag v1',
    '/usr/bin/git --no-pager tag v1',
    'bash -e ship.sh',
    'helm -n prod upgrade --install shop .',
  ])('holds %s', async (command) => expect(await isHeld(command)).toBe(true));

  test.each([
    'npm run build',
    'npm run deploy-docs',
    'npm run deploy --help',
    'echo npm run deploy',
    'grep -r "npm run deploy" docs',
    'git log --grep tag',
    'git --no-pager log tag',
    'cat ship.sh',
  ])('passes %s', async (command) => expect(await isHeld(command)).toBe(false));

  test('are let go by their step and its gate', async () => {
    await must(workflow(s, 'complete'));
    expect((await s.call('Bash', { command: 'npm run deploy' })).text).toContain('write `ok.md`');
    s.repo.put({ 'ok.md': 'Yes\n' });
    expect([await isHeld('npm run deploy'), await isHeld('npm run build')]).toEqual([false, false]);
  });
});
