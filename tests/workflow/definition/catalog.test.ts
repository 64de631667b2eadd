import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { must, workflow } from '../../support/running-workflow.ts';
import { scene } from '../../support/scene.ts';
import { put } from '../../support/scratch.ts';

const failure = (code: number, stderr: RegExp) => ({ code, stderr: expect.stringMatching(stderr) });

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
