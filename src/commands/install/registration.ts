// Adds strut's hooks to the user's settings.json and removes them, keeping a record of how to restore the file.
import { isUtf8 } from 'node:buffer';
import { accessSync, constants, readFileSync, rmSync } from 'node:fs';
import { ClaudeSettings, type OriginalSettingsShape } from '../../hook/claude-code/settings.ts';
import { BadInput, Refused } from '../../shared/errors.ts';
import { resolveRealPath, statOf } from '../../shared/files.ts';
import { tryReadJson } from '../../shared/json.ts';
import { writeFileAtomic } from '../../shared/write-files.ts';
import type { InstallLayout } from './layout.ts';

const RECORD_VERSION = 1;

export function readSettings({ settings: file }: Pick<InstallLayout, 'settings'>): ClaudeSettings {
  const stat = statOf(file);
  if (!stat) return new ClaudeSettings(file, null);
  if (!stat.isFile()) throw new BadInput(`${file} is not a file. Next: move it away, then run this command again`);
  const bytes = readFileSync(file);
  if (isUtf8(bytes)) return new ClaudeSettings(file, bytes.toString());
  throw new BadInput(`${file} is not UTF-8. Nothing was changed. Next: save it as UTF-8, then run this command again`);
}

export function registerHooks(layout: InstallLayout): void {
  const found = readSettings(layout);
  if (!found.misconfiguredEvents(layout.hookPaths).length) return;
  const { settings, before } = found.withoutHooks(readRecord(layout)).withHooks(layout.hookPaths);
  writeFileAtomic(layout.settingsRecord, `${JSON.stringify({ version: RECORD_VERSION, before })}\n`);
  save(settings);
}

/** Returns whether there was anything to remove. */
export function unregisterHooks(layout: InstallLayout): boolean {
  const found = readSettings(layout);
  const restored = found.withoutHooks(readRecord(layout));
  if (restored !== found) save(restored);
  return restored !== found;
}

/** Without a record the hooks can still be removed, but an empty object or file may not be restored exactly. */
function readRecord({ settingsRecord }: InstallLayout): OriginalSettingsShape {
  const stored = tryReadJson(settingsRecord);
  return { empty: {}, ...(stored?.version === RECORD_VERSION && stored.before) };
}

function save({ file, text }: ClaudeSettings): void {
  const target = resolveRealPath(file);
  try {
    // An atomic write replaces the file, so it would succeed even where the user has made it read-only.
    if (statOf(target)) accessSync(target, constants.W_OK);
  } catch {
    throw new Refused(`${target} is read-only. Next: make it writable, then run this command again`);
  }
  if (text === null) rmSync(target);
  else writeFileAtomic(target, text);
}
