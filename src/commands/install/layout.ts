import { join } from 'node:path';
import { type HookPaths, pluginVersionPath, settingsPath } from '../../hook/claude-code/settings.ts';
import { claudeDir, type Env, homeDir, strutDir } from '../../shared/caller.ts';
import { currentRuntimeFile, runtimesFolder } from '../../shared/current-runtime.ts';
import { statOf } from '../../shared/files.ts';
import { FORMATTING_FOLDER } from '../../workflow/checks/formatting-marker.ts';

/** Git Bash takes `C:/Users/me` as it is, and so does Node. */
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
    /** What an uninstall needs in order to restore the settings. */
    record: join(dir, 'install.json'),
    /** Holds `skills/` and `agents/`. */
    clientDir: claudeDir(env),
    /** What the skills and agents held when strut wrote them. */
    pluginRecord: join(dir, 'plugin-files.json'),
    pluginStamp: pluginVersionPath(env),
    bin: join(dir, 'bin'),
    userBin: join(homeDir(env), '.local', 'bin'),
  };
}

export type InstallLayout = ReturnType<typeof getInstallLayout>;
