// All that has to hold for Claude Code to reach a working strut.

import type { Project } from '../../project/project.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { resolveRealPath } from '../../shared/files.ts';
import type { Problem } from '../../shared/problem.ts';
import { getInstallLayout } from '../install/layout.ts';
import { checkHookResponds, checkSettings, findInstalledHooks, type InstalledHooks } from './hooks.ts';
import { type DoctorResult, hasFailure, runDoctorCheck } from './result.ts';
import { checkInstalledFiles, checkNode, findHookNode, intactRuntime, missingRuntimeResult } from './runtime.ts';
import type { WorkingInstall } from './sandbox.ts';

/** Each fault once, or else the first clean result. */
function merged(results: DoctorResult[]): DoctorResult[] {
  const faults = new Map(results.filter(({ status }) => status !== 'ok').map((it) => [it.text, it]));
  return faults.size ? [...faults.values()] : results.slice(0, 1);
}

/** `installed` is there if the hook can be called. */
export async function checkInstall(
  { root, caller }: Project,
  managedDir?: string,
): Promise<{ results: DoctorResult[]; installed?: WorkingInstall }> {
  const { env, cwd } = caller;
  const layout = getInstallLayout(env);
  const runtime = intactRuntime(layout);
  const node = runtime && findHookNode(runtime, env);
  const own = runtime
    ? [
        ...checkNode(runtime, node, layout, env),
        ...(await runDoctorCheck('runtime', () => checkInstalledFiles(runtime, layout))),
      ]
    : [missingRuntimeResult(layout)];
  // The client reads a project's settings from the folder that it is started in.
  const startedIn = [root, resolveRealPath(env[CLIENT_ENV.projectDir] ?? cwd)];
  const settings = merged(startedIn.flatMap((dir) => checkSettings(layout, env, dir, managedDir)));
  let entries: InstalledHooks | undefined;
  const hooks = await runDoctorCheck('hooks', () => {
    const found = findInstalledHooks(layout, env, runtime);
    if ('check' in found) return [found];
    if (hasFailure(own.filter(({ check }) => check === 'runtime' || check === 'node'))) return [];
    entries = found;
    return [checkHookResponds(found, layout, env)];
  });
  const results = [...own, ...settings, ...hooks];
  return runtime && node && entries ? { results, installed: { layout, runtime, node, hooks: entries } } : { results };
}

export const installProblems = async (project: Project): Promise<Problem[]> =>
  (await checkInstall(project)).results.flatMap(({ status, text, next = '' }) =>
    status === 'fail' ? { problem: text, next } : [],
  );
