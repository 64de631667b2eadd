import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { must, started, statusOf, workflow } from '../../support/running-workflow.ts';
import { scene } from '../../support/scene.ts';
import { put, scratchDir } from '../../support/scratch.ts';

const needing = (id: string, ...require_files: string[]) => ({ id, completion: { require_files } });
const failure = (code: number, stderr: RegExp) => ({ code, stderr: expect.stringMatching(stderr) });

describe('requirements', () => {
  test('everything that is no file is listed at once', async () => {
    const s = scene();
    s.repo.put({ 'old.passed': '', 'dist/a.js': 'x', 'docs/a.txt': 'x', 'app/[id]/page.tsx': 'x', 'a/b/c.md': 'x' });
    s.repo.link('outside.md', join(put(scratchDir(), { 'a.md': 'x' }), 'a.md'));
    await started(s, [
      needing('a', 'old.passed', 'dist', 'docs/*.md', 'outside.md', 'app/[id]/page.tsx', './a/**/*.md'),
    ]);
    expect((await statusOf(s)).missing.map(({ problem }: { problem: string }) => problem)).toEqual([
      expect.stringContaining('old.passed, which is an empty marker from before this step'),
      expect.stringContaining('dist, but that is a folder'),
      expect.stringContaining('docs/*.md, which is missing'),
      expect.stringContaining('outside.md, which is missing'),
    ]);
  });

  test("a marker from an earlier step opens a gate, but is not this step's work", async () => {
    const s = await started(scene(), [needing('a', 'ok'), { ...needing('b', 'ok'), gate: { require_files: ['ok'] } }]);
    s.repo.put({ ok: '' });
    await must(workflow(s, 'complete', 'a'));
    expect((await statusOf(s)).missing).toHaveLength(1);
    s.repo.put({ ok: '' });
    await must(workflow(s, 'complete', 'b'));
  });

  test.each(['main', 'no-git'] as const)('files from before do not count as changed (%s)', async (world) => {
    const s = scene(world);
    if (world === 'main') s.repo.branch('002-search');
    else s.repo.put({ 'specs/001-cart/spec.md': 'Totals add up.\n', 'a.test.js': 'x();\n', 'README.md': 'x\n' });
    const completion = { require_spec: true, require_files: ['{spec}/spec.md'], require_changed: ['test', 'docs'] };
    await started(s, [{ id: 'a', completion }]);
    const { missing } = await statusOf(s);
    expect(missing).toHaveLength(4);
    expect(missing[0].next).toMatch(/specs\/002-\w+\/spec\.md/);
  });

  test('an untouched spec template is no spec', async () => {
    const s = scene('no-spec');
    await must(workflow(s, 'start', 'feature'));
    await must(s.strut('spec', 'new', 'search'));
    expect(await workflow(s, 'complete')).toMatchObject(failure(1, /beyond headings and template/));
  });
});
