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
import { commandLine } from '../base/text.ts';
import { FORMATTING_FOLDER } from '../checks/formatting.ts';
import { hookBlockers } from '../client/settings-levels.ts';
import { stopResident } from '../resident/address.ts';
import { startingPath } from '../resident/start.ts';
import { appendAudit } from '../store/audit.ts';
import { ensureStrutDir } from '../store/folder.ts';
import { type Layout, layoutOf } from './layout.ts';
import { exclusively } from './lock.ts';
import { readyPackage } from './npm-package.ts';
import { installPlugin, removePlugin } from './plugin.ts';
import { readSettings, register, unregister } from './registration.ts';
import { stageRuntime, switchTo } from './runtime.ts';
import { removeScripts, writeOwnScripts, writeUserLaunchers } from './scripts.ts';

const notRemovedByNpm = ({ bin }: Layout): string =>
  `npm does not upgrade or remove this copy: \`strut install\` and \`${commandLine(join(bin, 'strut'), 'uninstall')}\` do.`;

/** Without an origin, an install is repairing itself, and the recorded one still holds. */
function installRuntime(layout: Layout, env: Env, origin: Origin | undefined): Current {
  ensureStrutDir(layout.dir);
  const runtime = stageRuntime(runtimeRoot(), layout, env);
  writeOwnScripts(runtime.root, layout);
  if (origin) replaceFile(reinstallPath(layout.dir), `${adviceFor(origin, layout.dir)}\n`);
  switchTo(runtime, layout);
  stopResident(layout.dir);
  return runtime;
}

/** The plugin supplies the hook entries, skills and agents itself. Gives a report. */
export function installForPlugin(env: Env, version: string): Promise<string[]> {
  const layout = layoutOf(env);
  return exclusively(layout, () => {
    if (readSettings(layout).hasEntries) {
      throw new Refused(
        `${layout.settings} calls strut already. Next: to use the plugin alone, run \`strut uninstall\``,
      );
    }
    installRuntime(layout, env, 'plugin');
    replaceFile(layout.pluginStamp, `${version}\n`);
    return [`Installed strut in ${layout.dir}, for the plugin.`, ...writeUserLaunchers(layout, env)];
  });
}

/** The settings change last, so an install that stops early leaves no entry without its files. Gives a report. */
export function install(env: Env): Promise<string[]> {
  // Before the lock, which goes stale while a compiler runs.
  if (runningFrom() === 'npm') readyPackage(runtimeRoot(), env);
  const layout = layoutOf(env);
  return exclusively(layout, () => {
    const warnings = hookBlockers([{ level: 'user', settings: readSettings(layout) }], env, false).map(describe);
    const runtime = installRuntime(layout, env, runningFrom() ?? (statOf(layout.pluginStamp) && 'clone'));
    register(layout);
    removeAll(layout.pluginStamp);
    return [
      `Installed strut in ${layout.dir}, with its hooks in ${layout.settings}.`,
      ...installPlugin(runtime.root, layout),
      ...writeUserLaunchers(layout, env),
      ...(runningFrom() === 'npm' ? [notRemovedByNpm(layout)] : []),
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
