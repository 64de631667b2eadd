import { expect } from 'vitest';
import type { Scene } from '../support/scene.ts';
import { bundle, type Exit, exec } from '../support/scratch.ts';

/** `strut-workflow`, as the agent runs it. */
export const workflow = (s: Scene, ...args: string[]): Promise<Exit> =>
  exec(process.execPath, [bundle('strut-workflow'), ...args], { home: s.home, cwd: s.dir, env: s.agentEnv });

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
