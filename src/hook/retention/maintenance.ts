// Starts pruning once a day, in a background process. The rest of the day, this costs a hook one `stat` call.
import { utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadPolicy } from '../../project/policy/load.ts';
import { DEFAULT_SECTIONS } from '../../project/policy/policy.ts';
import { auditLogPath, firstRecord, rotatedLogPaths } from '../../project/store/log-files.ts';
import type { Workspace } from '../../project/workspace.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { readText, statOf } from '../../shared/files.ts';
import { programPath } from '../../shared/runtime.ts';
import { DAY_MS, formatLocalTime } from '../../shared/time.ts';

/** With the default limits, pruning waits this long after the first check, so that the user can choose other limits. */
const GRACE_MS = 14 * DAY_MS;

/** This file holds the end of the grace period. Its modification time is that of the last daily check. */
export const maintenanceStampPath = (dir: string): string => join(dir, 'upkeep');

/** Reads only the global policy, so that a project's policy cannot shorten the history that is kept. */
export async function loadRetentionPolicy({ store, caller }: Workspace) {
  const { global, broken } = await loadPolicy(store.dir, caller.env);
  return { retention: global.retention, broken: broken?.cause };
}

/** Returns a notice for a user who already has history that the default limits would prune some day. */
function startGracePeriod(
  dir: string,
  { days, log_mb }: typeof DEFAULT_SECTIONS.retention,
  isCustom: boolean,
): string[] {
  const end = new Date(Date.now() + GRACE_MS).toISOString();
  writeFileSync(maintenanceStampPath(dir), `1 ${end}\n`);
  const oldest = firstRecord(rotatedLogPaths(dir)[0] ?? auditLogPath(dir));
  if (isCustom || !oldest || Date.parse(oldest.time) > Date.now() - DAY_MS) return [];
  return [
    `From ${formatLocalTime(end).slice(0, 10)}, strut keeps ${days} days of history, in at most ${log_mb} MiB of log. \`strut prune --dry-run\` shows what would go. To keep more, set \`retention\` in ${join(dir, 'policy.yml')}.`,
  ];
}

/** Returns notices for the user. */
export async function startMaintenanceIfDue(workspace: Workspace): Promise<string[]> {
  const { store, caller } = workspace;
  const path = maintenanceStampPath(store.dir);
  const last = statOf(path)?.mtimeMs ?? 0;
  if (Math.abs(Date.now() - last) < DAY_MS || !statOf(auditLogPath(store.dir))) return [];
  const { retention, broken } = await loadRetentionPolicy(workspace);
  if (broken) return [];
  const isCustom = JSON.stringify(retention) !== JSON.stringify(DEFAULT_SECTIONS.retention);
  const graceEnd = Date.parse(readText(path)?.split(/\s/)[1] ?? '');
  const notices = graceEnd ? [] : startGracePeriod(store.dir, retention, isCustom);
  utimesSync(path, new Date(), new Date());
  if (!isCustom && !(graceEnd <= Date.now())) return notices;

  const { startDetached } = await import('../../shared/processes.ts');
  const { HOME, PATH, USERPROFILE, SYSTEMROOT, XDG_CONFIG_HOME } = caller.env;
  const env = { HOME, PATH, USERPROFILE, SYSTEMROOT, XDG_CONFIG_HOME, [CLIENT_ENV.configDir]: dirname(store.dir) };
  startDetached([programPath('strut'), 'prune', '--unattended'], { cwd: '/', env });
  return notices;
}
