import { onTestFinished } from 'vitest';
import { Workspace } from '../../../src/project/workspace.ts';
import { Checks } from '../../../src/workflow/checks/checks.ts';
import type { Files } from '../../support/repo.ts';
import { type Scene, scene } from '../../support/scene.ts';
import { put } from '../../support/scratch.ts';
import { repo } from '../../support/worlds.ts';

/** A fresh look at a scene's project, as one command or hook call has. */
export async function checksOf(s: Scene, env: Record<string, string> = {}, cwd = s.dir): Promise<Checks> {
  const workspace = new Workspace({ cwd, env: { ...s.agentEnv, ...env } });
  onTestFinished(() => workspace.store.close());
  return new Checks(await workspace.currentProject());
}

export const shop = (files: Files = {}): Scene => scene((dir) => repo(dir, files, { remote: false }));

/** A shop whose tests run without npm, which is slow to start, unless `files` set the test command themselves. */
export function shopWithoutNpm(files: Files = {}): Scene {
  const s = shop(files);
  if (!files['package.json'] && !files['.strut.yml'])
    put(s.home, { '.claude/strut/policy.yml': 'checks: { test: node --test }' });
  return s;
}

export const policy = (settings: object): Files => ({ '.strut.yml': JSON.stringify(settings) });

export const nodeTest = (name: string, passes: boolean | string): string =>
  `import assert from 'node:assert';\nimport test from 'node:test';\ntest('${name}', () => assert.ok(${passes}));\n`;
