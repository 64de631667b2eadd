// Whether Claude Code would call strut, and whether strut answers.
import { join } from 'node:path';
import { ClaudeSettings } from '../../hook/claude-code/settings.ts';
import { findHookBlockers, type LevelSettings, settingsFiles } from '../../hook/claude-code/settings-levels.ts';
import { CALL_WITHOUT_TOOL_NAME, pluginRoots, runHookCommand } from '../../hook/claude-code/simulate-hook.ts';
import { Grants } from '../../project/store/grants.ts';
import type { Env } from '../../shared/caller.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { readText, statOf } from '../../shared/files.ts';
import { reinstallAdvice } from '../../shared/install-source.ts';
import { sample } from '../../shared/text.ts';
import type { InstallLayout } from '../install/layout.ts';
import { withInstallLock } from '../install/lock.ts';
import { readSettings, registerInSettings } from '../install/registration.ts';
import { type DoctorResult, errorToProblem, fail, ok, skipped, warn } from './result.ts';
import { isPluginInstall } from './runtime.ts';

/** The hook entries as they are installed, and what the client adds to their environment. */
export interface InstalledHooks {
  settings: ClaudeSettings;
  env: Env;
}

/** Looks at every level of Claude Code's settings for anything that keeps hooks from running. */
export function checkSettings(
  layout: InstallLayout,
  env: Env,
  projectDir: string,
  managedDir?: string,
): DoctorResult[] {
  const levels: LevelSettings[] = [];
  const unreadable: DoctorResult[] = [];
  for (const [level, file] of settingsFiles(env, projectDir, managedDir).filter(([, file]) => statOf(file))) {
    try {
      levels.push({ level, settings: readSettings({ settings: file }) });
    } catch (error) {
      const { problem, next } = errorToProblem(error);
      const reworded = problem.replace(/ Nothing was changed\.$|$/, ' Claude Code cannot use that file.');
      unreadable.push((level === 'server' ? warn : fail)('settings', { problem: reworded, next }));
    }
  }
  const blockers = findHookBlockers(levels, env, isPluginInstall(layout));
  const results = [...unreadable, ...blockers.map((it) => (it.doubtful ? warn : fail)('settings', it))];
  const read = [...new Set(levels.map(({ level }) => level))].join(', ') || 'none found';
  return results.length ? results : [ok('settings', `nothing stops hooks (${read})`)];
}

/** The hooks of a plugin install, or the result to report if they are missing. */
export function findPluginHooks(layout: InstallLayout, env: Env): InstalledHooks | DoctorResult {
  for (const root of pluginRoots(env)) {
    const file = join(root, 'plugin', 'hooks.json');
    const settings = new ClaudeSettings(file, readText(file) ?? null);
    if (settings.hookCommandFor('PreToolUse')) return { settings, env: { [CLIENT_ENV.pluginRoot]: root } };
  }
  return fail('hooks', {
    problem: `The strut plugin set up ${layout.dir}, but Claude Code no longer has it, or its hooks are missing.`,
    next: 'install the plugin again with `/plugin` in Claude Code',
  });
}

/** The hooks in the user's settings.json, or the result to report if they are not as strut installs them. */
export function findSettingsHooks(layout: InstallLayout, hasRuntime: boolean): InstalledHooks | DoctorResult {
  let settings: ClaudeSettings;
  try {
    settings = readSettings(layout);
  } catch {
    return skipped('hooks', `${layout.settings} cannot be read`);
  }
  const events = settings.misconfiguredEvents(layout.hookPaths);
  if (!events.length) return { settings, env: {} };
  const problem = `${settings.file} has missing or altered hooks for ${sample(events)}.`;
  const reregister = () =>
    withInstallLock(layout, () => {
      registerInSettings(layout);
      return `Put strut's hooks back in ${layout.settings}. Sessions that are open need a restart.`;
    });
  // Without a runtime the repair is not offered, as the restored hooks would refuse every call.
  return fail('hooks', { problem, next: reinstallAdvice(layout.dir) }, hasRuntime ? reregister : undefined);
}

/** Sends the real install a malformed call, which a working hook refuses without logging anything. */
export function checkHookResponds({ settings, env: added }: InstalledHooks, dir: string, env: Env): DoctorResult {
  const command = settings.hookCommandFor(CALL_WITHOUT_TOOL_NAME.event) ?? '';
  const { outcome, text } = runHookCommand(command, CALL_WITHOUT_TOOL_NAME, { cwd: dir, env: { ...env, ...added } });
  const answers = new Grants(dir).isOff ? outcome === 'passed' : outcome === 'refused' && text.includes('tool_name');
  if (answers) return ok('hooks', `registered in ${settings.file}, and answering`);
  const problem = `The installed hook does not answer: ${text || 'it passes a call that it must refuse.'}`;
  return fail('hooks', { problem, next: reinstallAdvice(dir) });
}
