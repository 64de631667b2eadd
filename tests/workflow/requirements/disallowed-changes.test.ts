import { describe, expect, test } from 'vitest';
import { asPerson, must, SOURCE, started, statusOf, TESTS, workflow } from '../../support/running-workflow.ts';
import { scene } from '../../support/scene.ts';
import { refusal } from './refusal.ts';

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
