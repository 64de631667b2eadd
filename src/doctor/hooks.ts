// Whether Claude Code would call strut, and whether strut answers.
import { join } from 'node:path';
import type { Env } from '../base/caller.ts';
import type { Current } from '../base/current-runtime.ts';
import { readText, statOf } from '../base/files.ts';
import { reinstallAdvice } from '../base/origin.ts';
import { sample } from '../base/text.ts';
import { fireHook, NAMELESS_CALL, pluginRoots } from '../client/hook-call.ts';
import { Settings } from '../client/settings.ts';
import { hookBlockers, type LevelSettings, settingsFiles } from '../client/settings-levels.ts';
import type { Layout } from '../install/layout.ts';
import { exclusively } from '../install/lock.ts';
import { readSettings, register } from '../install/registration.ts';
import { Grants } from '../store/grants.ts';
import { isPlugin } from './own-files.ts';
import { fail, ok, problemIn, type Result, warn } from './result.ts';

/** The hook entries as they are installed, and what the client adds to their environment. */
export interface Entries {
  settings: Settings;
  env: Env;
}

export function checkSettings(layout: Layout, env: Env, projectDir: string, managedDir?: string): Result[] {
  const levels: LevelSettings[] = [];
  const unreadable: Result[] = [];
  for (const [level, file] of settingsFiles(env, projectDir, managedDir).filter(([, file]) => statOf(file))) {
    try {
      levels.push({ level, settings: readSettings({ settings: file }) });
    } catch (error) {
      const { problem, next } = problemIn(error);
      const skipped = problem.replace(/ Nothing was changed\.$|$/, ' Claude Code cannot use that file.');
      unreadable.push((level === 'server' ? warn : fail)('settings', { problem: skipped, next }));
    }
  }
  const blockers = hookBlockers(levels, env, isPlugin(layout));
  const results = [...unreadable, ...blockers.map((it) => (it.doubtful ? warn : fail)('settings', it))];
  const read = [...new Set(levels.map(({ level }) => level))].join(', ') || 'none found';
  return results.length ? results : [ok('settings', `nothing stops hooks (${read})`)];
}

function pluginEntries(layout: Layout, env: Env): Entries | Result {
  for (const root of pluginRoots(env)) {
    const file = join(root, 'plugin', 'hooks.json');
    const settings = new Settings(file, readText(file) ?? null);
    if (settings.commandOn('PreToolUse')) return { settings, env: { CLAUDE_PLUGIN_ROOT: root } };
  }
  return fail('hooks', {
    problem: `The strut plugin set up ${layout.dir}, but Claude Code no longer has it, or its hooks are missing.`,
    next: 'install the plugin again with `/plugin` in Claude Code',
  });
}

function settingsEntries(layout: Layout, runtime: Current | undefined): Entries | Result {
  let settings: Settings;
  try {
    settings = readSettings(layout);
  } catch {
    return { check: 'hooks', status: 'skipped', text: `${layout.settings} cannot be read` };
  }
  const events = settings.wrongEvents(layout.hookPaths);
  if (!events.length) return { settings, env: {} };
  const problem = `${settings.file} has missing or altered hooks for ${sample(events)}.`;
  const putBack = () =>
    exclusively(layout, () => {
      register(layout);
      return `Put strut's hooks back in ${layout.settings}. Sessions that are open need a restart.`;
    });
  // Entries without a runtime would refuse every call.
  return fail('hooks', { problem, next: reinstallAdvice(layout.dir) }, runtime && putBack);
}

export const findEntries = (layout: Layout, env: Env, runtime: Current | undefined): Entries | Result =>
  isPlugin(layout) ? pluginEntries(layout, env) : settingsEntries(layout, runtime);

/** The one call that goes to the real install, through its resident if there is one. */
export function checkAnswer({ settings, env: added }: Entries, { dir }: Layout, env: Env): Result {
  const command = settings.commandOn(NAMELESS_CALL.event) ?? '';
  const { outcome, text } = fireHook(command, NAMELESS_CALL, { cwd: dir, env: { ...env, ...added } });
  const answers = new Grants(dir).isOff ? outcome === 'passed' : outcome === 'refused' && text.includes('tool_name');
  if (answers) return ok('hooks', `registered in ${settings.file}, and answering`);
  const problem = `The installed hook does not answer: ${text || 'it passes a call that it must refuse.'}`;
  return fail('hooks', { problem, next: reinstallAdvice(dir) });
}
