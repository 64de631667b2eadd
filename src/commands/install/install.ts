import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { findHookBlockers } from '../../hook/claude-code/settings-levels.ts';
import { stopResident } from '../../hook/resident/address.ts';
import { startLockPath } from '../../hook/resident/start.ts';
import { appendAudit } from '../../project/store/audit.ts';
import { ensureStrutDir } from '../../project/store/state-folders.ts';
import type { Env } from '../../shared/caller.ts';
import { currentRuntime, type InstalledRuntime } from '../../shared/current-runtime.ts';
import { Refused } from '../../shared/errors.ts';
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
import { removeRecursive, writeFileAtomic } from '../../shared/write-files.ts';
import { FORMATTING_FOLDER } from '../../workflow/checks/formatting-marker.ts';
import { getInstallLayout, type InstallLayout } from './layout.ts';
import { withInstallLock } from './lock.ts';
import { compilePackage, npmInstallNotes } from './npm-package.ts';
import { readSettings, registerHooks, unregisterHooks } from './registration.ts';
import { activateRuntime, stageRuntime } from './runtime.ts';
import { removeScripts, writeInstalledScripts, writeUserLaunchers } from './scripts.ts';
import { installSkillsAndAgents, removeSkillsAndAgents } from './skills-and-agents.ts';
import { withAddon } from './sqlite-addon.ts';

interface Installation {
  /** The clone, npm package or runtime that is copied. */
  from: string;
  /** An SQLite addon that was built for this Node, and that `from` could not keep. */
  addon?: string;
  layout: InstallLayout;
  env: Env;
}

/** Without an origin, an install is repairing itself, and the recorded one still holds. */
function installRuntime({ from, addon, layout, env }: Installation, origin?: InstallSource): InstalledRuntime {
  ensureStrutDir(layout.dir);
  const runtime = stageRuntime(from, layout, env, addon);
  writeInstalledScripts(runtime.root, layout);
  if (origin) writeFileAtomic(reinstallAdvicePath(layout.dir), `${reinstallAdviceFor(origin, layout.dir)}\n`);
  activateRuntime(runtime, layout);
  stopResident(layout.dir);
  return runtime;
}

/** The addon is built before the lock is taken, which would go stale while a compiler runs. */
function installing<T>(from: string, env: Env, work: (installation: Installation) => T): Promise<T> {
  const layout = getInstallLayout(env);
  return withAddon(from, env, (addon) => withInstallLock(layout, () => work({ from, addon, layout, env })));
}

/** Fits the installed runtime at `root` to the Node that runs this, and has hooks start that Node. */
export const rebuildRuntimeForNode = (root: string, env: Env): Promise<InstalledRuntime> =>
  installing(root, env, installRuntime);

/** The plugin supplies the hook entries, skills and agents itself. Gives a report. */
export function installForPlugin(env: Env, version: string): Promise<string[]> {
  return installing(runtimeRoot(), env, (installation) => {
    const { layout } = installation;
    if (readSettings(layout).hasStrutHooks) {
      throw new Refused(
        `${layout.settings} calls strut already. Next: to use the plugin alone, run \`strut uninstall\``,
      );
    }
    installRuntime(installation, 'plugin');
    writeFileAtomic(layout.pluginStamp, `${version}\n`);
    return [`Installed strut in ${layout.dir}, for the plugin.`, ...writeUserLaunchers(layout, env)];
  });
}

/** The settings change last, so an install that stops early leaves no entry without its files. Gives a report. */
export function install(env: Env): Promise<string[]> {
  if (detectInstallSource() === 'npm') compilePackage();
  return installing(runtimeRoot(), env, (installation) => {
    const { layout } = installation;
    const warnings = findHookBlockers([{ level: 'user', settings: readSettings(layout) }], env, false).map(
      formatProblem,
    );
    const runtime = installRuntime(installation, detectInstallSource() ?? (statOf(layout.pluginStamp) && 'clone'));
    registerHooks(layout);
    removeRecursive(layout.pluginStamp);
    return [
      `Installed strut in ${layout.dir}, with its hooks in ${layout.settings}.`,
      ...installSkillsAndAgents(runtime.root, layout),
      ...writeUserLaunchers(layout, env),
      ...(detectInstallSource() === 'npm' ? npmInstallNotes(layout, !installation.addon) : []),
      ...warnings,
    ];
  });
}

/** The settings change first, so that an open tab finds the missing script to be no fault. Gives a report. */
export function uninstall(env: Env, { purge = false }): Promise<string[]> {
  const layout = getInstallLayout(env);
  return withInstallLock(layout, async () => {
    const wasInstalled = unregisterHooks(layout) || statOf(layout.current);
    const kept = removeSkillsAndAgents(currentRuntime(layout.dir)?.root, layout);
    if (statOf(layout.pluginStamp))
      kept.push('While the plugin is enabled, it installs strut again. Run `claude plugin uninstall strut`.');
    if (reinstallAdvice(layout.dir) === reinstallAdviceFor('npm', layout.dir))
      kept.push('If npm still has the package, `npm uninstall -g strut` removes it.');
    removeScripts(layout);
    for (const path of [
      layout.current,
      layout.runtimes,
      layout.record,
      layout.pluginStamp,
      reinstallAdvicePath(layout.dir),
      startLockPath(layout.dir),
      join(layout.dir, 'parsed'),
    ])
      removeRecursive(path);
    stopResident(layout.dir);

    const outcome = wasInstalled ? `Removed strut, and its hooks from ${layout.settings}.` : 'strut was not installed.';
    if (!statOf(layout.dir)) return [outcome];
    if (purge) {
      removeRecursive(layout.dir);
      return [outcome, ...kept, `Deleted ${layout.dir}.`];
    }
    // The addon went with the runtime. The database catches up from the log after the next install.
    if (wasInstalled) await appendAudit(layout.dir, undefined, [{ kind: 'uninstall', summary: outcome }]);
    return [outcome, ...kept, `Kept the audit log, the database and your own files in ${layout.dir}.`];
  });
}

/** Has the client call strut after edits, for projects that format. */
export function registerFormatHook(env: Env): Promise<void> {
  return withInstallLock(getInstallLayout(env), () => {
    const { dir, current, pluginStamp } = getInstallLayout(env);
    mkdirSync(join(dir, FORMATTING_FOLDER), { recursive: true });
    if (statOf(current) && !statOf(pluginStamp)) registerHooks(getInstallLayout(env));
  });
}
