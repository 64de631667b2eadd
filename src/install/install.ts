import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../base/caller.ts';
import { type Current, currentRuntime } from '../base/current-runtime.ts';
import { removeAll, replaceFile } from '../base/disk.ts';
import { Refused } from '../base/errors.ts';
import { statOf } from '../base/files.ts';
import { adviceFor, type Origin, reinstallAdvice, reinstallPath, runningFrom } from '../base/origin.ts';
import { describe } from '../base/problem.ts';
import { runtimeRoot } from '../base/runtime.ts';
import { FORMATTING_FOLDER } from '../checks/formatting.ts';
import { hookBlockers } from '../client/settings-levels.ts';
import { stopResident } from '../resident/address.ts';
import { startingPath } from '../resident/start.ts';
import { appendAudit } from '../store/audit.ts';
import { ensureStrutDir } from '../store/folder.ts';
import { withAddon } from './addon.ts';
import { type Layout, layoutOf } from './layout.ts';
import { exclusively } from './lock.ts';
import { compilePackage, packageNotes } from './npm-package.ts';
import { installPlugin, removePlugin } from './plugin.ts';
import { readSettings, register, unregister } from './registration.ts';
import { stageRuntime, switchTo } from './runtime.ts';
import { removeScripts, writeOwnScripts, writeUserLaunchers } from './scripts.ts';

interface Installation {
  /** The clone, npm package or runtime that is copied. */
  from: string;
  /** An SQLite addon that was built for this Node, and that `from` could not keep. */
  addon?: string;
  layout: Layout;
  env: Env;
}

/** Without an origin, an install is repairing itself, and the recorded one still holds. */
function installRuntime({ from, addon, layout, env }: Installation, origin?: Origin): Current {
  ensureStrutDir(layout.dir);
  const runtime = stageRuntime(from, layout, env, addon);
  writeOwnScripts(runtime.root, layout);
  if (origin) replaceFile(reinstallPath(layout.dir), `${adviceFor(origin, layout.dir)}\n`);
  switchTo(runtime, layout);
  stopResident(layout.dir);
  return runtime;
}

/** The addon is built before the lock is taken, which would go stale while a compiler runs. */
function installing<T>(from: string, env: Env, work: (installation: Installation) => T): Promise<T> {
  const layout = layoutOf(env);
  return withAddon(from, env, (addon) => exclusively(layout, () => work({ from, addon, layout, env })));
}

/** Fits the installed runtime at `root` to the Node that runs this, and has hooks start that Node. */
export const refitRuntime = (root: string, env: Env): Promise<Current> => installing(root, env, installRuntime);

/** The plugin supplies the hook entries, skills and agents itself. Gives a report. */
export function installForPlugin(env: Env, version: string): Promise<string[]> {
  return installing(runtimeRoot(), env, (installation) => {
    const { layout } = installation;
    if (readSettings(layout).hasEntries) {
      throw new Refused(
        `${layout.settings} calls strut already. Next: to use the plugin alone, run \`strut uninstall\``,
      );
    }
    installRuntime(installation, 'plugin');
    replaceFile(layout.pluginStamp, `${version}\n`);
    return [`Installed strut in ${layout.dir}, for the plugin.`, ...writeUserLaunchers(layout, env)];
  });
}

/** The settings change last, so an install that stops early leaves no entry without its files. Gives a report. */
export function install(env: Env): Promise<string[]> {
  if (runningFrom() === 'npm') compilePackage();
  return installing(runtimeRoot(), env, (installation) => {
    const { layout } = installation;
    const warnings = hookBlockers([{ level: 'user', settings: readSettings(layout) }], env, false).map(describe);
    const runtime = installRuntime(installation, runningFrom() ?? (statOf(layout.pluginStamp) && 'clone'));
    register(layout);
    removeAll(layout.pluginStamp);
    return [
      `Installed strut in ${layout.dir}, with its hooks in ${layout.settings}.`,
      ...installPlugin(runtime.root, layout),
      ...writeUserLaunchers(layout, env),
      ...(runningFrom() === 'npm' ? packageNotes(layout, !installation.addon) : []),
      ...warnings,
    ];
  });
}

/** The settings change first, so that an open tab finds the missing script to be no fault. Gives a report. */
export function uninstall(env: Env, { purge = false }): Promise<string[]> {
  const layout = layoutOf(env);
  return exclusively(layout, async () => {
    const wasInstalled = unregister(layout) || statOf(layout.current);
    const kept = removePlugin(currentRuntime(layout.dir)?.root, layout);
    if (statOf(layout.pluginStamp))
      kept.push('While the plugin is enabled, it installs strut again. Run `claude plugin uninstall strut`.');
    if (reinstallAdvice(layout.dir) === adviceFor('npm', layout.dir))
      kept.push('If npm still has the package, `npm uninstall -g strut` removes it.');
    removeScripts(layout);
    for (const path of [
      layout.current,
      layout.runtimes,
      layout.record,
      layout.pluginStamp,
      reinstallPath(layout.dir),
      startingPath(layout.dir),
      join(layout.dir, 'parsed'),
    ])
      removeAll(path);
    stopResident(layout.dir);

    const outcome = wasInstalled ? `Removed strut, and its hooks from ${layout.settings}.` : 'strut was not installed.';
    if (!statOf(layout.dir)) return [outcome];
    if (purge) {
      removeAll(layout.dir);
      return [outcome, ...kept, `Deleted ${layout.dir}.`];
    }
    // The addon went with the runtime. The database catches up from the log after the next install.
    if (wasInstalled) await appendAudit(layout.dir, undefined, [{ kind: 'uninstall', summary: outcome }]);
    return [outcome, ...kept, `Kept the audit log, the database and your own files in ${layout.dir}.`];
  });
}

/** Has the client call strut after edits, for projects that format. */
export function registerFormatting(env: Env): Promise<void> {
  return exclusively(layoutOf(env), () => {
    const { dir, current, pluginStamp } = layoutOf(env);
    mkdirSync(join(dir, FORMATTING_FOLDER), { recursive: true });
    if (statOf(current) && !statOf(pluginStamp)) register(layoutOf(env));
  });
}
