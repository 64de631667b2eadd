// Checks everything between Claude Code and a working strut: Node, the runtime, the settings and the hooks.
import type { Project } from '../../project/project.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { resolveRealPath } from '../../shared/files.ts';
import type { Problem } from '../../shared/problem.ts';
import { getInstallLayout } from '../install/layout.ts';
import { checkHookResponds, checkSettings, findPluginHooks, findSettingsHooks, type InstalledHooks } from './hooks.ts';
import { type DoctorResult, hasFailure, runDoctorCheck } from './result.ts';
import { checkRuntime, isPluginInstall } from './runtime.ts';
import type { WorkingInstall } from './sandbox.ts';

/** Each distinct problem once or, if there is none, the first result. */
function deduplicate(results: DoctorResult[]): DoctorResult[] {
  const problems = new Map(results.filter(({ status }) => status !== 'ok').map((it) => [it.text, it]));
  return problems.size ? [...problems.values()] : results.slice(0, 1);
}

/** `installed` is returned only if the hook can be called. */
export async function checkInstall(
  { root, caller }: Project,
  managedDir?: string,
): Promise<{ results: DoctorResult[]; installed?: WorkingInstall }> {
  const { env, cwd } = caller;
  const layout = getInstallLayout(env);
  const { results, runtime, node } = await checkRuntime(layout, env);
  // The client reads a project's settings from the folder that it is started in.
  const startedIn = [root, resolveRealPath(env[CLIENT_ENV.projectDir] ?? cwd)];
  const settings = deduplicate(startedIn.flatMap((dir) => checkSettings(layout, env, dir, managedDir)));
  let entries: InstalledHooks | undefined;
  const hooks = await runDoctorCheck('hooks', () => {
    const found = isPluginInstall(layout) ? findPluginHooks(layout, env) : findSettingsHooks(layout, !!runtime);
    if ('check' in found) return [found];
    if (hasFailure(results.filter(({ check }) => check === 'runtime' || check === 'node'))) return [];
    entries = found;
    return [checkHookResponds(found, layout.dir, env)];
  });
  results.push(...settings, ...hooks);
  return runtime && node && entries ? { results, installed: { layout, runtime, node, hooks: entries } } : { results };
}

/** The failures of `checkInstall`, for commands that must not start without working hooks. */
export const installProblems = async (project: Project): Promise<Problem[]> =>
  (await checkInstall(project)).results.flatMap(({ status, text, next = '' }) =>
    status === 'fail' ? { problem: text, next } : [],
  );
