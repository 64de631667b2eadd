// All that has to hold for Claude Code to reach a working strut.
import { realLocation } from '../base/files.ts';
import type { Problem } from '../base/problem.ts';
import { layoutOf } from '../install/layout.ts';
import type { Project } from '../project/project.ts';
import { checkAnswer, checkSettings, type Entries, findEntries } from './hooks.ts';
import { checkFiles, checkNode, intactRuntime, nodeOfHooks, noRuntime } from './own-files.ts';
import { attempt, hasFailure, type Result } from './result.ts';
import type { Installed } from './stage.ts';

/** Each fault once, or else the first clean result. */
function merged(results: Result[]): Result[] {
  const faults = new Map(results.filter(({ status }) => status !== 'ok').map((it) => [it.text, it]));
  return faults.size ? [...faults.values()] : results.slice(0, 1);
}

/** `installed` is there if the hook can be called. */
export async function checkInstall(
  { root, workspace }: Project,
  managedDir?: string,
): Promise<{ results: Result[]; installed?: Installed }> {
  const { env, cwd } = workspace.caller;
  const layout = layoutOf(env);
  const runtime = intactRuntime(layout);
  const node = runtime && nodeOfHooks(runtime, env);
  const own = runtime
    ? [...checkNode(runtime, node, layout, env), ...(await attempt('runtime', () => checkFiles(runtime, layout)))]
    : [noRuntime(layout)];
  // The client reads a project's settings from the folder that it is started in.
  const startedIn = [root, realLocation(env.CLAUDE_PROJECT_DIR ?? cwd)];
  const settings = merged(startedIn.flatMap((dir) => checkSettings(layout, env, dir, managedDir)));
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
