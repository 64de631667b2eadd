import { join } from 'node:path';
import type { SettingsFault } from '../../engine/event.ts';
import { type Env, strutDir } from '../../shared/caller.ts';
import { isInstalled } from '../../shared/current-runtime.ts';
import { ignoreError } from '../../shared/errors.ts';
import { readText, statOf } from '../../shared/files.ts';
import { ClaudeSettings, pluginVersionPath, settingsPath } from './settings.ts';

const readSettings = (file: string) => ignoreError(() => new ClaudeSettings(file, readText(file) ?? null));

/** Reads the user's and the project's settings too, because a change that is let through makes the client read them all again. */
export function findSettingsFaults(changedFile: string | undefined, cwd: string, env: Env): SettingsFault[] {
  const user = settingsPath(env);
  const folder = join(env.CLAUDE_PROJECT_DIR ?? cwd, '.claude');
  const files = [user, join(folder, 'settings.json'), join(folder, 'settings.local.json')];
  const disabling = [...new Set([changedFile ?? user, ...files])].filter((file) => readSettings(file)?.hooksDisabled);
  const isPlugin = statOf(pluginVersionPath(env));
  // The narrowest level that names the plugin decides.
  const deciding = isPlugin && files.findLast((file) => readSettings(file)?.enablesPlugin !== undefined);
  const isDisabled = deciding && !readSettings(deciding)?.enablesPlugin;
  const isDropped = isInstalled(strutDir(env)) && !isPlugin && !readSettings(user)?.hasRequiredHooks;
  const faults = disabling.map((file): SettingsFault => ({ kind: 'hooks disabled', file }));
  if (isDisabled) faults.push({ kind: 'plugin disabled', file: deciding });
  if (isDropped) faults.push({ kind: 'hooks missing', file: user });
  return faults;
}
