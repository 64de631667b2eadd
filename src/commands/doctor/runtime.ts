// Checks strut's installed files, and the Node that runs them.
import { accessSync, constants } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../shared/caller.ts';
import { currentRuntime, type InstalledRuntime } from '../../shared/current-runtime.ts';
import { readText, statOf } from '../../shared/files.ts';
import { reinstallAdvice, reinstallAdviceFor } from '../../shared/install-source.ts';
import { run } from '../../shared/problem.ts';
import { runProcessSync } from '../../shared/processes.ts';
import { sample } from '../../shared/text.ts';
import { uncachedChunks } from '../install/code-cache.ts';
import { rebuildRuntimeForNode } from '../install/install.ts';
import type { InstallLayout } from '../install/layout.ts';
import { withInstallLock } from '../install/lock.ts';
import { isRuntimeIntact, SHELL_DIR } from '../install/runtime.ts';
import { renderInstalledScripts, writeInstalledScripts } from '../install/scripts.ts';
import { installSkillsAndAgents, skillsAndAgentsProblem } from '../install/skills-and-agents.ts';
import { addonLoadError } from '../install/sqlite-addon.ts';
import { isOlderVersion } from './programs.ts';
import { type DoctorResult, fail, ok, runDoctorCheck, warn } from './result.ts';

const TIMEOUT_SECONDS = 30;
const OLDEST_NODE = '20.19';

export function isExecutableFile(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Also true while the plugin's version file is missing, since deleting it is how a user makes the plugin rebuild. */
export const isPluginInstall = ({ pluginStamp, dir }: InstallLayout): boolean =>
  statOf(pluginStamp) !== undefined || reinstallAdvice(dir) === reinstallAdviceFor('plugin', dir);

/** `runtime` is returned only if its files are as they were installed, and `node` if hooks can find one. */
export async function checkRuntime(layout: InstallLayout, env: Env) {
  const { dir } = layout;
  const runtime = currentRuntime(dir);
  if (!runtime || !isRuntimeIntact(runtime.root, runtime.name)) {
    const problem = runtime
      ? `The runtime in ${runtime.root} is missing or altered.`
      : `strut is not installed in ${dir}.`;
    return { results: [fail('runtime', { problem, next: reinstallAdvice(dir) })] };
  }
  const node = findHookNode(runtime, env);
  const files = await runDoctorCheck('runtime', () => checkInstalledFiles(runtime, layout));
  return { results: [...checkNode(runtime, node, dir, env), ...files], runtime, node };
}

function checkInstalledFiles({ root }: InstalledRuntime, layout: InstallLayout): DoctorResult[] {
  const next = reinstallAdvice(layout.dir);
  const altered = renderInstalledScripts(root, layout).filter(
    ({ path, text }) => readText(path) !== text || !isExecutableFile(path),
  );
  const rewrite = () =>
    withInstallLock(layout, () => {
      writeInstalledScripts(root, layout);
      return `Wrote ${sample(altered.map(({ path }) => path))} again.`;
    });
  const skillsProblem = isPluginInstall(layout) ? undefined : skillsAndAgentsProblem(root, layout);
  const restoreSkills = () =>
    withInstallLock(layout, () =>
      ["Put back strut's skills and agents.", ...installSkillsAndAgents(root, layout)].join(' '),
    );
  const scripts = altered[0] && { problem: `${altered[0].path} is missing or altered, or may not be run.`, next };
  return [
    scripts ? fail('runtime', scripts, rewrite) : ok('runtime', root),
    ...(skillsProblem ? [fail('skills', { problem: skillsProblem, next }, restoreSkills)] : []),
  ];
}

function outputOf(program: string, args: string[], env: Env): string | undefined {
  const options = { env: { ...env, NODE_OPTIONS: undefined }, seconds: TIMEOUT_SECONDS };
  const { exitCode, stdout } = runProcessSync(program, args, options);
  return exitCode === 0 ? stdout.trim() : undefined;
}

/** The Node that a hook would start, which may not be the one that runs the doctor. */
function findHookNode({ root, node, abi }: InstalledRuntime, env: Env): string | undefined {
  if (isExecutableFile(node)) return node;
  const search = '. "$0" && find_node "$1" && printf %s "$node"';
  return outputOf('sh', ['-c', search, join(root, SHELL_DIR, 'find-node.sh'), abi], env);
}

/** Checks that the Node that hooks start is new enough, loads the SQLite addon and has code caches. */
function checkNode(runtime: InstalledRuntime, node: string | undefined, dir: string, env: Env): DoctorResult[] {
  const version = node && outputOf(node, ['-p', 'process.versions.node'], env);
  if (!node || !version || isOlderVersion(version, OLDEST_NODE)) {
    const state = version ? `is version ${version}` : node ? 'does not start' : 'is gone, and no other was found';
    const problem = `Hooks run on ${node ?? runtime.node}, which ${state}.`;
    return [fail('node', { problem, next: `install Node ${OLDEST_NODE} or later, then ${reinstallAdvice(dir)}` })];
  }
  const next = run('strut', 'doctor', '--fix');
  const rebuild = async () => {
    await rebuildRuntimeForNode(runtime.root, env);
    return `Rebuilt strut for Node ${process.versions.node} in ${process.execPath}.`;
  };
  const loadError = addonLoadError(runtime.root, node, env);
  const slowdown = slowdownCause(runtime, node, version);
  const effect =
    'Until it is built for this Node, claims and check results cannot be read or kept. Nothing stored is lost.';
  return [
    // One rebuild fixes both, so only one of the two results carries it.
    slowdown
      ? warn('node', { problem: slowdown, next }, loadError ? undefined : rebuild)
      : ok('node', `${version} in ${node}`),
    loadError
      ? fail('addon', { problem: `${loadError} ${effect}`, next }, rebuild)
      : ok('addon', 'the SQLite addon loads'),
  ];
}

/** Why hooks start more slowly on this Node than they could. */
function slowdownCause(runtime: InstalledRuntime, node: string, version: string): string | undefined {
  if (node !== runtime.node)
    return `${runtime.node} is gone, so hooks search for a Node, which is slower. They find ${version} in ${node}.`;
  if (uncachedChunks(runtime.root, `v${version}`).length)
    return `${node} is now version ${version}, for which strut has no compiled code, so hooks start more slowly.`;
}
