// Where Claude Code reads settings from, and what in them keeps hooks from running.
import { join } from 'node:path';
import { claudeDir, type Env } from '../../shared/caller.ts';
import { listDir, resolveRealPath } from '../../shared/files.ts';
import type { Problem } from '../../shared/problem.ts';
import { type ClaudeSettings, settingsPath } from './settings.ts';

/** `server` is the client's copy of what an organisation last sent it. */
export type SettingsLevel = 'user' | 'project' | 'local' | 'managed' | 'server';

export interface LevelSettings {
  level: SettingsLevel;
  settings: ClaudeSettings;
}

/** A setting that keeps hooks from running. A `doubtful` one does not apply here, or may be out of date. */
export type HookBlocker = Problem & { doubtful?: boolean };

const MANAGED_DIRS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

const HOOKLESS_MODES = ['CLAUDE_CODE_SIMPLE', 'CLAUDE_CODE_SAFE_MODE'];

/** Given a value of another type for one of these, the client skips the whole file, hooks and all. */
const TYPES: Record<string, string[]> = {
  string: ['model', 'apiKeyHelper', 'outputStyle'],
  boolean: ['disableAllHooks', 'includeCoAuthoredBy', 'alwaysThinkingEnabled'],
  number: ['cleanupPeriodDays'],
  object: ['env', 'permissions', 'statusLine', 'enabledPlugins'],
  array: ['permissions.allow', 'permissions.deny', 'permissions.ask', 'permissions.additionalDirectories'],
};

/** Each overrides those before it. */
export function settingsFiles(
  env: Env,
  projectDir: string,
  managedDir = MANAGED_DIRS[process.platform] ?? '/etc/claude-code',
): [SettingsLevel, string][] {
  const user = settingsPath(env);
  const project = join(projectDir, '.claude', 'settings.json');
  const dropIns = join(managedDir, 'managed-settings.d');
  const names = listDir(dropIns).flatMap(({ name }) => (/^[^.].*\.json$/.test(name) ? name : []));
  const files: [SettingsLevel, string][] = [
    ['user', user],
    ['project', project],
    ['local', join(projectDir, '.claude', 'settings.local.json')],
    ['managed', join(managedDir, 'managed-settings.json')],
    ...names.sort().map((name): [SettingsLevel, string] => ['managed', join(dropIns, name)]),
    ['server', join(claudeDir(env), 'remote-settings.json')],
  ];
  return files.filter(([level]) => level !== 'project' || resolveRealPath(project) !== resolveRealPath(user));
}

const isManaged = ({ level }: LevelSettings): boolean => level === 'managed' || level === 'server';

const isSet = (value: unknown): boolean => /^(1|true|yes|on)$/i.test(String(value).trim());

const typeOf = (value: unknown): string => (Array.isArray(value) ? 'array' : value === null ? 'null' : typeof value);

interface Switch {
  key: string;
  stops(value: unknown): boolean;
  /** The levels at which the client honours the key. */
  heeded(at: LevelSettings): boolean;
}

function switchesFor(levels: LevelSettings[], isPlugin: boolean): Switch[] {
  const isManagedPlugin = isPlugin && levels.some((at) => isManaged(at) && at.settings.enablesPlugin);
  const stopsOurs = (at: LevelSettings) => isManaged(at) || !isManagedPlugin;
  return [
    { key: 'disableAllHooks', stops: (value) => value === true, heeded: stopsOurs },
    { key: 'allowManagedHooksOnly', stops: (value) => value === true && !isManagedPlugin, heeded: isManaged },
    {
      key: 'strictPluginOnlyCustomization',
      stops: (value) => !isPlugin && (value === true || [value].flat().includes('hooks')),
      heeded: isManaged,
    },
    ...HOOKLESS_MODES.map((name) => ({
      key: `env.${name}`,
      stops: (value: unknown) => isSet(value) && !isManagedPlugin,
      heeded: (at: LevelSettings) => at.level === 'user' || isManaged(at),
    })),
  ];
}

function switchedOff(levels: LevelSettings[], { key, stops, heeded }: Switch): HookBlocker[] {
  const setting = levels.filter((at) => heeded(at) && at.settings.get(key) !== undefined);
  const deciding = setting.findLast(({ level }) => level !== 'server');
  const isOverridden = deciding && !stops(deciding.settings.get(key));
  return setting
    .filter(({ settings }) => stops(settings.get(key)))
    .map((at) => {
      const { file } = at.settings;
      const next = isManaged(at)
        ? `ask whoever manages Claude Code to remove "${key}"${key === 'disableAllHooks' ? '' : ', or to enable strut as a managed plugin'}`
        : `remove "${key}" from ${file}`;
      const sets = `${file} sets "${key}"`;
      if (at.level === 'server')
        return { problem: `${sets}, as your organisation last sent it.`, next, doubtful: true };
      return isOverridden
        ? { problem: `${sets}, which only ${deciding.settings.file} overrides.`, next, doubtful: true }
        : { problem: `${sets}, so Claude Code runs none of strut's hooks.`, next };
    });
}

function wrongTypes({ settings }: LevelSettings): HookBlocker[] {
  return Object.entries(TYPES).flatMap(([type, keys]) =>
    keys
      .filter((key) => ![type, 'undefined'].includes(typeOf(settings.get(key))))
      .map((key) => ({
        problem: `"${key}" in ${settings.file} is no ${type}, so Claude Code skips the whole file, hooks and all.`,
        next: 'correct or remove that key',
      })),
  );
}

function pluginDisabled(levels: LevelSettings[]): HookBlocker[] {
  const deciding = levels.findLast(({ settings }) => settings.enablesPlugin !== undefined)?.settings;
  if (deciding?.enablesPlugin) return [];
  const problem = deciding ? `${deciding.file} disables the strut plugin.` : 'No settings enable the strut plugin.';
  return [{ problem, next: 'enable it with `/plugin` in Claude Code' }];
}

/** All that keeps a new session from running strut's hooks, given that their entries are in place. */
export const findHookBlockers = (levels: LevelSettings[], env: Env, isPlugin: boolean): HookBlocker[] => [
  ...switchesFor(levels, isPlugin).flatMap((it) => switchedOff(levels, it)),
  ...levels.filter(({ level }) => level === 'user').flatMap(wrongTypes),
  ...(isPlugin ? pluginDisabled(levels) : []),
  ...HOOKLESS_MODES.filter((name) => isSet(env[name])).map((name) => ({
    problem: `${name} is set, so a Claude Code started from here runs none of strut's hooks.`,
    next: `run \`unset ${name}\`, and take it out of your shell profile`,
  })),
];
