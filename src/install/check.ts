import { spawnSync } from 'node:child_process';
import type { Env } from '../base/caller.ts';
import { readText, statOf } from '../base/files.ts';
import type { Problem } from '../base/problem.ts';
import { sample } from '../base/text.ts';
import { harmlessCall, type Settings } from '../client/settings.ts';
import { type Layout, layoutOf } from './layout.ts';
import { pluginFault } from './plugin.ts';
import { readSettings } from './registration.ts';
import { addonFault, currentRuntime, isIntact } from './runtime.ts';
import { ownScripts } from './scripts.ts';

const REINSTALL = 'run `bash install.sh` in a clone of strut';
const SHELL = process.platform === 'win32' ? 'bash' : '/bin/sh';
const ANSWER_MS = 30_000;

/** All that keeps the install from working. */
export function checkInstall(env: Env): Problem[] {
  const layout = layoutOf(env);
  const settings = readSettings(layout);
  const faults = [entriesFault(settings, layout), filesFault(layout, env) ?? hookFault(layout, env)];
  const next = statOf(layout.pluginStamp) ? `delete ${layout.pluginStamp}, then start a new session` : REINSTALL;
  return [...faults.flatMap((problem) => (problem ? [{ problem, next }] : [])), ...disabledHooks(settings)];
}

export const disabledHooks = ({ hooksDisabled, file }: Settings): Problem[] =>
  hooksDisabled ? [{ problem: 'Claude Code runs no hooks.', next: `remove "disableAllHooks" from ${file}` }] : [];

function entriesFault(settings: Settings, { hookPaths, pluginStamp }: Layout): string | undefined {
  if (statOf(pluginStamp)) return undefined;
  const events = settings.wrongEvents(hookPaths);
  return events.length ? `${settings.file} has missing or altered hooks for ${sample(events)}.` : undefined;
}

function filesFault(layout: Layout, env: Env): string | undefined {
  const runtime = currentRuntime(layout);
  if (!runtime) return `strut is not installed in ${layout.dir}.`;
  if (!isIntact(runtime.root, runtime.name)) return `The runtime in ${runtime.root} is missing or altered.`;
  const altered = ownScripts(runtime.root, layout).find(({ path, text }) => readText(path) !== text);
  if (altered) return `${altered.path} is missing or altered.`;
  const node = statOf(runtime.node) ? runtime.node : process.execPath;
  return (
    addonFault(runtime.root, node, env) ?? (statOf(layout.pluginStamp) ? undefined : pluginFault(runtime.root, layout))
  );
}

function hookFault({ dir, hookPaths }: Layout, env: Env): string | undefined {
  const { command, payload } = harmlessCall(hookPaths, dir);
  const options = { cwd: dir, env, input: payload, timeout: ANSWER_MS, encoding: 'utf8' } as const;
  const { status, stderr, error } = spawnSync(SHELL, ['-c', command], options);
  return status === 0 ? undefined : `The installed hook does not answer: ${stderr?.trim() || error?.message}`;
}
