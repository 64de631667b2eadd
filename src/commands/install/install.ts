import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { findHookBlockers } from '../../hook/claude-code/settings-levels.ts';
import { stopResident } from '../../hook/resident/address.ts';
import { startLockPath } from '../../hook/resident/start.ts';
import { appendAudit } from '../../project/store/audit.ts';
import type { Env } from '../../shared/caller.ts';
import { currentRuntime, type InstalledRuntime } from '../../shared/current-runtime.ts';
import { errorCode, Refused } from '../../shared/errors.ts';
import { statOf } from '../../shared/files.ts';
import {
  detectInstallSource,
  type InstallSource,
  reinstallAdvice,
  reinstallAdviceFor,
  reinstallAdvicePath,
} from '../../shared/install-source.ts';
import { formatProblem } from '../../shared/problem.ts';
import { runtimeRoot } from '../../shared/runtime.ts';
import { shellJoin } from '../../shared/text.ts';
import { removeRecursive, writeFileAtomic } from '../../shared/write-files.ts';
import { FORMATTING_FOLDER } from '../../workflow/checks/formatting-marker.ts';
import { compileChunks } from './code-cache.ts';
import { getInstallLayout, type InstallLayout } from './layout.ts';
import { withInstallLock } from './lock.ts';
import { readSettings, registerInSettings, unregisterFromSettings } from './registration.ts';
import { activateRuntime, stageRuntime } from './runtime.ts';
import { removeScripts, writeInstalledScripts, writeUserLaunchers } from './scripts.ts';
import { installSkillsAndAgents, removeSkillsAndAgents } from './skills-and-agents.ts';
import { withAddon } from './sqlite-addon.ts';

/** Runs `work` under the install lock. The addon is built first, as the lock would go stale while a compiler runs. */
function withAddonAndLock<T>(from: string, env: Env, work: (layout: InstallLayout, addon?: string) => T): Promise<T> {
  const layout = getInstallLayout(env);
  return withAddon(from, env, (addon) => withInstallLock(layout, () => work(layout, addon)));
}

/** Makes hooks and launchers start `runtime`. `source` is left out for a repair, which keeps the recorded one. */
function switchToRuntime(runtime: InstalledRuntime, layout: InstallLayout, source?: InstallSource): void {
  writeInstalledScripts(runtime.root, layout);
  if (source) writeFileAtomic(reinstallAdvicePath(layout.dir), `${reinstallAdviceFor(source, layout.dir)}\n`);
  activateRuntime(runtime, layout);
  stopResident(layout.dir);
}

/** Builds the addon and code caches of the runtime at `root` for the running Node, and makes hooks start that Node. */
export const rebuildRuntimeForNode = (root: string, env: Env): Promise<void> =>
  withAddonAndLock(root, env, (layout, addon) => switchToRuntime(stageRuntime(root, layout, env, addon), layout));

/** Installs only the runtime: the plugin supplies the hook entries, skills and agents. Returns the lines to print. */
export function installForPlugin(env: Env, version: string): Promise<string[]> {
  return withAddonAndLock(runtimeRoot(), env, (layout, addon) => {
    if (readSettings(layout).hasStrutHooks) {
      throw new Refused(
        `${layout.settings} calls strut already. Next: to use the plugin alone, run \`strut uninstall\``,
      );
    }
    switchToRuntime(stageRuntime(runtimeRoot(), layout, env, addon), layout, 'plugin');
    writeFileAtomic(layout.pluginStamp, `${version}\n`);
    return [`Installed strut in ${layout.dir}, for the plugin.`, ...writeUserLaunchers(layout, env)];
  });
}

/**
 * The part of an install that follows copying the runtime. Returns the lines to print.
 * The hooks are registered after their scripts are written, so an interrupted install leaves no broken hook.
 */
export function completeInstall(runtime: InstalledRuntime, layout: InstallLayout, env: Env): string[] {
  switchToRuntime(runtime, layout, detectInstallSource() ?? (statOf(layout.pluginStamp) && 'clone'));
  registerInSettings(layout);
  removeRecursive(layout.pluginStamp);
  return [
    `Installed strut in ${layout.dir}, with its hooks and permission rules in ${layout.settings}.`,
    ...installSkillsAndAgents(runtime.root, layout),
    ...writeUserLaunchers(layout, env),
  ];
}

function npmPackageNotes({ bin, userBin }: InstallLayout, packageHasAddon: boolean): string[] {
  const removal = `npm does not upgrade or remove this copy: \`strut install\` and \`${shellJoin(join(bin, 'strut'), 'uninstall')}\` do.`;
  const readOnly = `${runtimeRoot()} is read-only, so the \`strut\` there has no SQLite addon. Put ${userBin} first on PATH.`;
  return packageHasAddon ? [removal] : [removal, readOnly];
}

/** Installs or upgrades strut from the running clone or npm package. Returns the lines to print. */
export function install(env: Env): Promise<string[]> {
  const isFromNpm = detectInstallSource() === 'npm';
  try {
    if (isFromNpm) compileChunks(runtimeRoot());
  } catch (error) {
    // The package may belong to root. Its own `strut` then starts more slowly, but the runtime still gets its caches.
    if (!errorCode(error)) throw error;
  }
  return withAddonAndLock(runtimeRoot(), env, (layout, addon) => {
    // Read first, so that invalid settings stop the install before it changes anything.
    const blockers = findHookBlockers([{ level: 'user', settings: readSettings(layout) }], env, false);
    return [
      ...completeInstall(stageRuntime(runtimeRoot(), layout, env, addon), layout, env),
      ...(isFromNpm ? npmPackageNotes(layout, !addon) : []),
      ...blockers.map(formatProblem),
    ];
  });
}

/**
 * Returns the lines to print. The hooks leave the settings first: a session that is still open checks the settings when
 * it finds the hook script missing, and so can tell an uninstall from a broken install.
 */
export function uninstall(env: Env, { purge = false }): Promise<string[]> {
  const layout = getInstallLayout(env);
  const { dir, current, runtimes, settingsRecord, pluginStamp } = layout;
  return withInstallLock(layout, async () => {
    const wasInstalled = unregisterFromSettings(layout) || statOf(current);
    const notes = removeSkillsAndAgents(currentRuntime(dir)?.root, layout);
    if (statOf(pluginStamp))
      notes.push('While the plugin is enabled, it installs strut again. Run `claude plugin uninstall strut`.');
    if (reinstallAdvice(dir) === reinstallAdviceFor('npm', dir))
      notes.push('If npm still has the package, `npm uninstall -g strut` removes it.');
    removeScripts(layout);
    for (const path of [current, runtimes, settingsRecord, pluginStamp]) removeRecursive(path);
    for (const path of [reinstallAdvicePath(dir), startLockPath(dir)]) removeRecursive(path);
    for (const cache of ['parsed', 'memory']) removeRecursive(join(dir, cache));
    stopResident(dir);

    const outcome = wasInstalled
      ? `Removed strut, and its hooks and permission rules from ${layout.settings}.`
      : 'strut was not installed.';
    if (!statOf(dir)) return [outcome];
    if (purge) {
      removeRecursive(dir);
      return [outcome, ...notes, `Deleted ${dir}.`];
    }
    // Only the log file is written, as the SQLite addon was deleted with the runtime. The database catches up later.
    if (wasInstalled) await appendAudit(dir, undefined, [{ kind: 'uninstall', summary: outcome }]);
    return [outcome, ...notes, `Kept the audit log, the database and your own files in ${dir}.`];
  });
}

/** Makes Claude Code also call strut after each edit, which only the `format` gate needs. */
export function registerFormatHook(env: Env): Promise<void> {
  const layout = getInstallLayout(env);
  return withInstallLock(layout, () => {
    mkdirSync(join(layout.dir, FORMATTING_FOLDER), { recursive: true });
    // The layout is read again, because that folder's existence decides which hooks it asks for.
    if (statOf(layout.current) && !statOf(layout.pluginStamp)) registerInSettings(getInstallLayout(env));
  });
}
