import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, type TestContext } from 'vitest';
import { Workspace } from '../../../src/project/workspace.ts';
import type { TestReport } from '../../../src/workflow/checks/results/test-result.ts';
import { type CheckCommandOptions, runCheckCommand } from '../../../src/workflow/checks/run-commands.ts';
import { ROOT } from '../../support/environment.ts';
import type { Files } from '../../support/repo.ts';
import { type Scene, scene } from '../../support/scene.ts';
import { exec } from '../../support/scratch.ts';

const REQUIRED = process.env.REQUIRED_TOOLCHAINS?.split(',') ?? [];

/** Skips the test if the shell command `probe` fails, unless the toolchain is required. */
export async function needs({ skip }: TestContext, toolchain: string, probe: string, env = {}): Promise<void> {
  const { code } = await exec('sh', ['-c', probe], { home: scene().home, env });
  skip(code !== 0 && !REQUIRED.includes(toolchain), `not installed: \`${probe}\` fails`);
}

export function project(files: Files): Scene {
  const s = scene();
  s.repo.put(files);
  return s;
}

/** A project that has the npm package `name`, from the prefix TEST_RUNNERS or else from strut's own dependencies. */
export function projectWith({ skip }: TestContext, name: string, files: Files): Scene {
  const prefix = [process.env.TEST_RUNNERS, ROOT].find((dir) => dir && existsSync(join(dir, 'node_modules', name)));
  skip(!prefix && !REQUIRED.includes(name), `${name} is not installed under TEST_RUNNERS`);
  const s = project({ 'package.json': '{}', ...files });
  symlinkSync(join(`${prefix}`, 'node_modules'), join(s.dir, 'node_modules'));
  return s;
}

export async function runTests(
  s: Scene,
  command: string,
  env: Record<string, string> = {},
  options: CheckCommandOptions = {},
) {
  const workspace = new Workspace({ cwd: s.dir, env: { ...s.agentEnv, ...env } });
  onTestFinished(() => workspace.store.close());
  return runCheckCommand(await workspace.currentProject(), { command, folder: '.' }, { ...options, readsTests: true });
}

/** One sorted line for each result: `file | name | outcome`, with a load error's cause as the outcome. */
export const rows = ({ tests }: TestReport): string[] | undefined =>
  tests?.map(({ file = '-', name, outcome, loadError }) => `${file} | ${name} | ${loadError ?? outcome}`).sort();

export const messageOf = ({ tests }: TestReport, name: string): string | undefined =>
  tests?.find((test) => test.name === name)?.message;
