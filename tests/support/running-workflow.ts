import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import type { Project } from '../../src/project/project.ts';
import { Workspace } from '../../src/project/workspace.ts';
import { cli } from './cli.ts';
import { bareEnv } from './environment.ts';
import type { Answer } from './hook-answer.ts';
import type { Scene } from './scene.ts';
import type { Exit } from './scratch.ts';

/** `strut-workflow`, as the agent runs it. */
export const workflow = (s: Scene, ...args: string[]): Promise<Exit> =>
  cli(args, { home: s.home, cwd: s.dir, env: s.agentEnv }, 'strut-workflow');

export const statusOf = async (s: Scene) => JSON.parse((await workflow(s, 'status', '--json')).stdout);

export async function must(exit: Promise<Exit>): Promise<string> {
  const { code, stdout, stderr } = await exit;
  expect(code, stderr).toBe(0);
  return stdout;
}

/** Starts a project workflow called `flow` with these steps. */
export async function started(s: Scene, steps: object[]): Promise<Scene> {
  s.repo.put({ 'workflows/flow.yml': JSON.stringify({ name: 'flow', steps }) });
  await must(workflow(s, 'start', 'flow'));
  return s;
}

export const DEPLOY = `name: deploy-pipeline
description: Café
version: 1
steps:
  - id: build
    name: Build artifacts
    gate: { require_files: [] }
    completion: { require_files: ["dist/bundle.js"] }
  - id: test
    name: Run tests
    gate:
      require_step: build
    completion:
      require_files:
        - .test-results/e2e.passed
`;

export const SOURCE = { 'src/search.js': 'export const search = () => [];\n' };

/** They fail until `SOURCE` is written. */
export const TESTS = {
  'tests/search.test.js': `import assert from 'node:assert';
import test from 'node:test';
import { search } from '../src/search.js';
test('finds nothing in nothing', () => assert.deepEqual(search(), []));
`,
};

/** The project as a person's command sees it. */
export async function asPerson<T>(s: Scene, act: (project: Project) => Promise<T>): Promise<T> {
  const workspace = new Workspace({ cwd: s.dir, env: bareEnv(s.home) });
  return act(await workspace.currentProject()).finally(() => workspace.store.close());
}

/** One Bash call from PreToolUse to its Post event, with `work` standing for what the command does. */
export async function during(s: Scene, command: string, work: () => unknown, post = 'PostToolUse'): Promise<Answer> {
  const call = { tool_name: 'Bash', tool_input: { command }, tool_use_id: randomUUID() };
  expect(await s.fire('PreToolUse', call)).toMatchObject({ decision: 'pass', notice: undefined });
  await work();
  return s.fire(post, call);
}
