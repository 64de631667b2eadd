import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { must, started, statusOf, workflow } from '../support/running-workflow.ts';
import { type Scene, scene } from '../support/scene.ts';

const PASS = { decision: 'pass' };

async function refusal(s: Scene, path: string): Promise<string> {
  const { decision, gates, text } = await s.askWrite(path);
  expect([decision, gates]).toEqual(['deny', expect.arrayContaining(['workflow-gate'])]);
  return text;
}

describe('what a step may change', () => {
  let s: Scene;
  beforeAll(async () => {
    s = await started(scene('ready'), [
      {
        id: 'design',
        allow: { write: ['docs', 'assets', 'config/*.json', '!docs/frozen.md'] },
        completion: { require_files: ['design.json'] },
      },
      { id: 'build', allow: { write: ['source'] }, completion: { require_files: ['dist/*.js', 'docs/release.md'] } },
    ]);
  });

  test.each(['docs/guide.md', 'assets/img/a.svg', 'config/app.json', 'design.json', 'dist/notes.txt'])(
    'passes %s',
    async (path) => expect(await s.askWrite(path)).toMatchObject(PASS),
  );

  test.each([
    ['src/cart.js', 'held until step build'],
    ['tests/new.test.js', 'held until the run ends'],
    ['docs/frozen.md', 'held until the run ends'],
    ['config/deep/app.json', 'held until the run ends'],
    ['docs/release.md', 'the work of the later step build'],
    ['dist/bundle.js', 'the work of the later step build'],
  ])('refuses %s', async (path, reason) => {
    const text = await refusal(s, path);
    expect(text).toContain(`${path} is ${reason}`);
    expect(text).toMatch(/write `design\.json`[\s\S]*run `strut-workflow complete design`/);
  });

  test('reading passes', async () => {
    expect(await s.call('Read', { file_path: join(s.dir, 'src/cart.js') })).toMatchObject(PASS);
  });
});

test('source waits for all of the gate', async () => {
  const s = await started(scene('ready'), [{ id: 'a', gate: { require_files: ['one.md', 'two.md'] } }]);
  expect(await refusal(s, 'src/cart.js')).toMatch(/one\.md[\s\S]*two\.md/);
  for (const path of ['one.md', 'two.md', 'src/cart.js']) expect(await s.write(path)).toMatchObject(PASS);
});

test('resolving a conflict passes', async () => {
  const s = await started(scene('conflict'), [{ id: 'a', allow: { write: [] } }]);
  expect(await s.askWrite('src/cart.js')).toMatchObject(PASS);
  await refusal(s, 'src/util.js');
});

test('a plain folder is held from its subfolders too, and after git init', async () => {
  const s = scene();
  s.repo.put({ 'lib/keep.txt': 'x' });
  await started(s, [{ id: 'a', allow: { write: ['docs'] } }, { id: 'b' }]);
  const write = { file_path: join(s.dir, 'lib/a.js'), content: 'x' };
  expect((await s.call('Write', write, { cwd: join(s.dir, 'lib') })).gates).toEqual(['workflow-gate']);
  s.repo.init();
  await refusal(s, 'lib/a.js');
});

test('another worktree is not held', async () => {
  const s = await started(scene('worktree'), [{ id: 'a', allow: { write: [] } }]);
  expect(await s.askWrite('.claude/worktrees/cart/src/cart.js')).toMatchObject(PASS);
});

describe("the run's branch", () => {
  const onAnotherBranch = async () => {
    const s = await started(scene('no-remote'), [{ id: 'a' }]);
    s.repo.branch('001-cart-again');
    return s;
  };

  test('is the first unprotected one that it enters', async () => {
    const s = await started(scene('main'), [{ id: 'a' }]);
    s.repo.branch('first');
    await s.fire('PostToolUse', { tool_name: 'Bash', tool_input: { command: 'git switch -c first' } });
    s.repo.branch('second');
    expect((await statusOf(s)).branch).toBe('first');
  });

  test('is the only one where source changes or a step ends', async () => {
    const s = await onAnotherBranch();
    expect(await refusal(s, 'src/cart.js')).toContain('run `git switch 001-cart`');
    expect(await s.askWrite('docs/guide.md')).toMatchObject(PASS);
    expect((await workflow(s, 'complete')).stderr).toContain('run `git switch 001-cart`');
    s.repo.git('switch', '-q', '001-cart');
    expect(await s.askWrite('src/cart.js')).toMatchObject(PASS);
    await must(workflow(s, 'complete'));
  });

  test('once gone, gives way to the one that is checked out', async () => {
    const s = await onAnotherBranch();
    s.repo.git('branch', '-qD', '001-cart');
    expect(await s.askWrite('src/cart.js')).toMatchObject(PASS);
    expect((await statusOf(s)).branch).toBe('001-cart-again');
  });
});
