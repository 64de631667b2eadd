import { join } from 'node:path';
import type { HookEvent } from '../../engine/event.ts';
import { type Env, strutDir } from '../../shared/caller.ts';
import { isInstalled } from '../../shared/current-runtime.ts';
import { readText, statOf } from '../../shared/files.ts';
import type { Problem } from '../../shared/problem.ts';
import { ClaudeSettings, pluginVersionPath, settingsPath } from './settings.ts';

function readable(file: string): ClaudeSettings | undefined {
  try {
    return new ClaudeSettings(file, readText(file) ?? null);
  } catch {
    return undefined;
  }
}

const unsafe = (harm: string, mend: string): Problem => ({
  problem: `${harm}. This session keeps its old settings, but a new one would run without strut.`,
  next: `${mend}. To do it on purpose, type \`strut off --all\` and save the file again, or type \`strut uninstall\`.`,
});

/** Every level is looked at, because a change that is let through makes the client read them all again. */
export function findUnsafeSettings({ configFile, cwd }: HookEvent, env: Env): Problem[] {
  const user = settingsPath(env);
  const own = ['settings.json', 'settings.local.json'].map((name) =>
    join(env.CLAUDE_PROJECT_DIR ?? cwd, '.claude', name),
  );
  const disabling = [...new Set([configFile ?? user, user, ...own])].filter((file) => readable(file)?.hooksDisabled);
  const isPlugin = statOf(pluginVersionPath(env));
  // The narrowest level that names the plugin decides.
  const deciding = isPlugin && [user, ...own].findLast((file) => readable(file)?.enablesPlugin !== undefined);
  const isDisabled = deciding && !readable(deciding)?.enablesPlugin;
  const isDropped = isInstalled(strutDir(env)) && !isPlugin && !readable(user)?.hasRequiredHooks;
  return [
    ...disabling.map((file) => unsafe(`${file} sets \`disableAllHooks\``, 'remove that key')),
    ...(isDisabled ? [unsafe(`${deciding} disables the strut plugin`, 'enable it in `enabledPlugins`')] : []),
    ...(isDropped ? [unsafe(`${user} is unreadable or lacks some of strut's hooks`, 'run `strut install`')] : []),
  ];
}
