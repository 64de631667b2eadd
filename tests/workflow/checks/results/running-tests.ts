import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, type TestContext } from 'vitest';
import { Workspace } from '../../../../src/project/workspace.ts';
import type { TestReport } from '../../../../src/workflow/checks/results/test-result.ts';
import { type CheckCommandOptions, runCheckCommand } from '../../../../src/workflow/checks/run-commands.ts';
import { ROOT } from '../../../support/environment.ts';
import type { Files } from '../../../support/repo.ts';
import { type Scene, scene } from '../../../support/scene.ts';
import { needs } from '../toolchain.ts';

export function project(files: Files): Scene {
  const s = scene();
  s.repo.put(files);
  return s;
}

/** A project that has the npm package `name`, from the prefix TEST_RUNNERS or else from strut's own dependencies. */
export async function projectWith(context: TestContext, name: string, files: Files): Promise<Scene> {
  const prefixes = [process.env.TEST_RUNNERS ?? ROOT, ROOT].map((PREFIX) => ({ PREFIX }));
  const { PREFIX } = await needs(context, name, `test -e "$PREFIX/node_modules/${name}"`, ...prefixes);
  const s = project({ 'package.json': '{}', ...files });
  symlinkSync(join(`${PREFIX}`, 'node_modules'), join(s.dir, 'node_modules'));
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
