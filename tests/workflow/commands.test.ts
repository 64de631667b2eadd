import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DEPLOY, must, started, statusOf, workflow } from '../support/running-workflow.ts';
import { scene } from '../support/scene.ts';
import { put, scratchDir } from '../support/scratch.ts';

const needing = (id: string, ...require_files: string[]) => ({ id, completion: { require_files } });
const failure = (code: number, stderr: RegExp) => ({ code, stderr: expect.stringMatching(stderr) });

describe('a run', () => {
  test('takes the base form from start to finish in a plain folder, and logs each move', async () => {
    const s = scene();
    s.repo.put({ 'workflows/Deploy.YAML': DEPLOY });
    expect(await must(workflow(s, 'start', 'deploy-pipeline'))).toContain('is at step build (1 of 2)');
    expect(await workflow(s, 'start', 'feature')).toMatchObject(failure(1, /already running/));
    expect(await workflow(s, 'complete', 'test')).toMatchObject(failure(1, /dist\/bundle\.js[\s\S]*out of order/));
    expect(await workflow(s, 'complete', 'biuld')).toMatchObject(failure(2, /Did you mean `build`/));

    s.repo.put({ 'dist/bundle.js': 'x' });
    await must(s.strut('workflow', 'complete', 'build'));
    expect(await workflow(s, 'complete', 'build')).toMatchObject(failure(1, /already done/));
    s.repo.put({ '.test-results/e2e.passed': '' });
    await must(workflow(s, 'complete'));

    expect(await statusOf(s)).toMatchObject({ state: 'finished', steps: [{ state: 'done' }, { state: 'done' }] });
    expect(await workflow(s, 'complete')).toMatchObject(failure(1, /No workflow is running/));
    const log = readFileSync(join(s.home, '.claude/strut/audit.jsonl'), 'utf8');
    expect(log).toMatch(/started[\s\S]*refused to complete step test[\s\S]*completed step test and finished/);
    await must(workflow(s, 'start', 'deploy'));
  });

  test('keeps the definition that it started with', async () => {
    const s = await started(scene(), [needing('a', 'a.txt')]);
    s.repo.put({ 'workflows/flow.yml': 'name: flow\nsteps: [{ id: a }]\n' });
    expect(await workflow(s, 'complete')).toMatchObject(failure(1, /a\.txt/));
  });

  test('is completed once when two ask at the same time', async () => {
    const s = await started(scene(), [{ id: 'a' }, { id: 'b' }, { id: 'c' }]);
    const exits = await Promise.all([1, 2, 3].map(() => workflow(s, 'complete', 'a')));
    expect(exits.map(({ code }) => code).sort()).toEqual([0, 1, 1]);
    expect((await statusOf(s)).step).toBe('b');
  });

  test('is reset only by a person, even when its file is damaged', async () => {
    const s = await started(scene(), [{ id: 'a' }]);
    expect(await workflow(s, 'reset')).toMatchObject(failure(1, /Only a person/));
    const runs = join(s.home, '.claude/strut/runs');
    for (const name of readdirSync(runs)) writeFileSync(join(runs, name), '{');
    expect(await workflow(s, 'status')).toMatchObject(failure(2, /damaged.*strut-workflow reset/));
    await must(s.person('workflow', 'reset'));
    expect(await statusOf(s)).toEqual({ state: 'none' });
  });
});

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

describe('finding workflows', () => {
  const flow = (name: string, id: string) => `name: ${name}\nsteps:\n  - id: ${id}\n`;

  test("project over global over shipped, whatever other tools' files lie there", async () => {
    const s = scene();
    put(s.home, {
      '.claude/strut/workflows/feature.yml': flow('feature', 'global'),
      '.claude/strut/workflows/ours.yml': flow('ours', 'global'),
    });
    s.repo.put({
      'workflows/ours.yaml': flow('ours', 'project'),
      'workflows/cli-tool.yml': 'apiVersion: argoproj.io/v1alpha1\nkind: Workflow\n---\nkind: Secret\n',
      'workflows/broken.yml': 'name: broken\nstpes: []\n',
    });
    const listed = JSON.parse(await must(workflow(s, 'list', '--json')));
    expect(listed.map(({ name, origin }: Record<string, string>) => `${origin} ${name}`)).toEqual([
      'project broken',
      'project ours',
      'global feature',
      'shipped loop',
      'shipped strut',
      ...['api-wrapper', 'cli-tool', 'k8s-service', 'project-onboarding'].map((name) => `template ${name}`),
    ]);
    expect(await workflow(s, 'start', 'broken')).toMatchObject(failure(2, /broken\.yml:2:1: .*`steps`/));
    expect(await workflow(s, 'start', 'feture')).toMatchObject(failure(2, /Did you mean `feature`/));
    expect(await workflow(s, 'validate')).toMatchObject({ code: 2, stdout: expect.stringContaining('broken.yml:2:1') });
    await must(workflow(s, 'validate', 'workflows/ours.yaml'));
    expect(await must(workflow(s, 'start', 'ours'))).toContain('at step project');
  });

  test('`new` copies a template under its new name, and overwrites nothing', async () => {
    const s = scene();
    await must(workflow(s, 'new', 'ours', '--from', 'feature'));
    expect(readFileSync(join(s.dir, 'workflows/ours.yml'), 'utf8')).toMatch(/^name: ours\n[\s\S]*# Kiro/);
    expect(await workflow(s, 'new', 'ours', '--from', 'cli-tool')).toMatchObject(failure(1, /already exists/));
    expect(await workflow(s, 'new', '../up')).toMatchObject(failure(2, /cannot be called/));
    expect(await must(workflow(s, 'start', 'ours'))).toContain('Workflow ours is at step spec');
  });
});
