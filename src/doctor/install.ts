// All that has to hold for Claude Code to reach a working strut.
import type { Problem } from '../base/problem.ts';
import { layoutOf } from '../install/layout.ts';
import type { Project } from '../project/project.ts';
import { checkAnswer, checkSettings, type Entries, findEntries } from './hooks.ts';
import { checkFiles, checkNode, intactRuntime, nodeOfHooks, noRuntime } from './own-files.ts';
import { attempt, hasFailure, type Result } from './result.ts';
import type { Installed } from './stage.ts';

/** `installed` is there if the hook can be called. */
export async function checkInstall(
  { root, workspace }: Project,
  managedDir?: string,
): Promise<{ results: Result[]; installed?: Installed }> {
  const { env } = workspace.caller;
  const layout = layoutOf(env);
  const runtime = intactRuntime(layout);
  const node = runtime && nodeOfHooks(runtime, env);
  const own = runtime
    ? [...checkNode(runtime, node, layout, env), ...(await attempt('runtime', () => checkFiles(runtime, layout)))]
    : [noRuntime(layout)];
  const settings = checkSettings(layout, env, root, managedDir);
  let entries: Entries | undefined;
  const hooks = await attempt('hooks', () => {
    const found = findEntries(layout, env, runtime);
    if ('check' in found) return [found];
    if (hasFailure(own.filter(({ check }) => check === 'runtime' || check === 'node'))) return [];
    entries = found;
    return [checkAnswer(found, layout, env)];
  });
  const results = [...own, ...settings, ...hooks];
  return runtime && node && entries ? { results, installed: { layout, runtime, node, entries } } : { results };
}

export const installProblems = async (project: Project): Promise<Problem[]> =>
  (await checkInstall(project)).results.flatMap(({ status, text, next = '' }) =>
    status === 'fail' ? { problem: text, next } : [],
  );
