import type { Env } from '../../shared/caller.ts';
import { tryReadJson } from '../../shared/json.ts';
import { settingsFiles } from '../claude-code/settings-levels.ts';

/**
 * Whether the client's settings files turn its sandbox on for a session that started in `projectDir`.
 * What the client was given with `--settings` is in no such file, and so is not seen.
 */
export function isSandboxOn(projectDir: string, env: Env, managedDir?: string): boolean {
  if (process.platform === 'win32') return false;
  const values = settingsFiles(env, projectDir, managedDir).map(([, file]) => tryReadJson(file)?.sandbox?.enabled);
  return values.findLast((value) => typeof value === 'boolean') ?? false;
}
