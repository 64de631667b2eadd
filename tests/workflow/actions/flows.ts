// Small workflows that each run a few actions.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { cli } from '../../support/cli.ts';
import type { Files } from '../../support/repo.ts';
import { must, workflow } from '../../support/running-workflow.ts';
import { type Scene, scene } from '../../support/scene.ts';
import { scratchDir } from '../../support/scratch.ts';
import { ScriptedGh } from '../../support/scripted-gh.ts';
import { repo, SPEC, TEST } from '../../support/worlds.ts';

const DRAFT = { 'specs/002-totals/spec.md': SPEC, 'specs/002-totals/tasks.md': '- [ ] T007 Sum the cart (AC-001)\r\n' };
export const TESTS = { 'tests/cart.test.js': TEST };
export const CODE = { 'src/cart.js': 'export const total = ([a, b]) => a + b;\n' };
export const NO_CI = { '.github/workflows/secret-scan.yml': null };
export const WANTS_CI = { ...NO_CI, '.strut.yml': 'gates: { secret-scan: { require_ci: true } }' };
export const step = (run: string, more = {}) => ({ id: run, run, allow: { write: [] }, ...more });
export const perTask = (...steps: object[]) => ({ id: 'tasks', for_each: { from: '{spec}/tasks.md', steps } });

interface Setting {
  base?: Files;
  /** Written before the run starts, and handed to it. */
  work?: Files;
  branch?: string;
  remote?: boolean;
  change?: string;
}

/** Starts a run of these steps, with a spec drafted. */
export async function running(
  steps: object[],
  { base, work, branch, remote, change = 'Add up the cart' }: Setting = {},
) {
  const flow = { 'workflows/flow.yml': JSON.stringify({ name: 'flow', steps }) };
  const s = scene((dir) => repo(dir, { ...flow, ...base }, { remote }));
  if (branch) await must(s.strut('branch', branch));
  s.repo.put({ ...DRAFT, ...work });
  const { excluded } = JSON.parse(await must(workflow(s, 'start', 'flow', '--change', change, '--json')));
  if (excluded.length) await must(s.person('workflow', 'include', '.'));
  const gh = new ScriptedGh(scratchDir());
  const complete = (PATH = gh.PATH) =>
    cli(['complete'], { home: s.home, cwd: s.dir, env: { ...s.agentEnv, PATH } }, 'strut-workflow');
  const refusal = async (PATH?: string) => {
    const { code, stderr } = await complete(PATH);
    expect(code).toBe(1);
    return stderr;
  };
  return { s, gh, complete, refusal };
}

export const WORKED = { branch: '002-totals', work: { ...TESTS, ...CODE } };
export const subjects = (s: Scene) => s.repo.ask('log', '--format=%s', 'main..');
export const isPushed = (s: Scene) => s.repo.ask('ls-remote', 'origin', '002-totals') !== '';

export function hook(s: Scene, name: string, script: string): void {
  s.repo.put({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(s.dir, '.git/hooks', name), 0o755);
}

export const PR = step('open-pr', { run: ['commit', 'open-pr'] });
