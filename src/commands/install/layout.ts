import { join } from 'node:path';
import { type HookPaths, pluginVersionPath, settingsPath } from '../../hook/claude-code/settings.ts';
import { claudeDir, type Env, homeDir, strutDir } from '../../shared/caller.ts';
import { currentRuntimeFile, runtimesFolder } from '../../shared/current-runtime.ts';
import { statOf } from '../../shared/files.ts';
import { FORMATTING_FOLDER } from '../../workflow/checks/formatting-marker.ts';

/** On Windows, the path with forward slashes (`C:/Users/me`), which both Git Bash and Node accept. */
export const shellPath = (path: string, platform: string = process.platform): string =>
  platform === 'win32' ? path.replace(/^\\\\\?\\(UNC\\)?/, (_, unc) => (unc ? '//' : '')).replaceAll('\\', '/') : path;

/** Where each part of an install lives. */
export function getInstallLayout(env: Env) {
  const dir = strutDir(env);
  const hook = join(dir, 'hook');
  const settings = settingsPath(env);
  return {
    dir,
    hook,
    settings,
    hookPaths: {
      script: shellPath(hook),
      settings: shellPath(settings),
      formats: statOf(join(dir, FORMATTING_FOLDER)) !== undefined,
    } satisfies HookPaths,
    runtimes: runtimesFolder(dir),
    /** Names the runtime in use, and the Node that it was installed with. */
    current: currentRuntimeFile(dir),
    /** What an uninstall needs in order to restore settings.json byte for byte. */
    settingsRecord: join(dir, 'install.json'),
    /** Holds `skills/` and `agents/`. */
    clientDir: claudeDir(env),
    /** The hashes of the skills and agents as strut wrote them, for telling whether the user has edited one. */
    skillsRecord: join(dir, 'plugin-files.json'),
    /** Exists if the plugin made this install, and holds the plugin's version. */
    pluginStamp: pluginVersionPath(env),
    bin: join(dir, 'bin'),
    userBin: join(homeDir(env), '.local', 'bin'),
  };
}

export type InstallLayout = ReturnType<typeof getInstallLayout>;
