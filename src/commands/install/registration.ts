// Adds strut's hooks and permission rules to the user's settings.json and removes them, keeping a record of how to restore the file.
import { isUtf8 } from 'node:buffer';
import { accessSync, constants, readFileSync, rmSync } from 'node:fs';
import { ClaudeSettings, type OriginalSettingsShape } from '../../hook/claude-code/settings.ts';
import { BadInput, Refused } from '../../shared/errors.ts';
import { resolveRealPath, statOf } from '../../shared/files.ts';
import { tryReadJson } from '../../shared/json.ts';
import { writeFileAtomic } from '../../shared/write-files.ts';
import type { InstallLayout } from './layout.ts';
import { PERMISSION_RULES } from './permission-rules.ts';

const RECORD_VERSION = 1;

export function readSettings({ settings: file }: Pick<InstallLayout, 'settings'>): ClaudeSettings {
  const stat = statOf(file);
  if (!stat) return new ClaudeSettings(file, null);
  if (!stat.isFile()) throw new BadInput(`${file} is not a file. Next: move it away, then run this command again`);
  const bytes = readFileSync(file);
  if (isUtf8(bytes)) return new ClaudeSettings(file, bytes.toString());
  throw new BadInput(`${file} is not UTF-8. Nothing was changed. Next: save it as UTF-8, then run this command again`);
}

export function registerInSettings(layout: InstallLayout): void {
  const found = readSettings(layout);
  const record = readRecord(layout, found);
  const hasRetiredRule = record.rules?.some((rule) => !PERMISSION_RULES.includes(rule));
  const areRulesInStep = !hasRetiredRule && !found.missingRules(PERMISSION_RULES).length;
  // strut works without its rules, so they alone are no reason to fail on a file that another tool manages.
  if (!found.misconfiguredEvents(layout.hookPaths).length && (areRulesInStep || isReadOnly(found.file))) return;
  const { settings, before } = found.withoutStrut(record).withStrut(layout.hookPaths, PERMISSION_RULES);
  writeFileAtomic(layout.settingsRecord, `${JSON.stringify({ version: RECORD_VERSION, before })}\n`);
  save(settings);
}

/** Returns whether there was anything to remove. */
export function unregisterFromSettings(layout: InstallLayout): boolean {
  const found = readSettings(layout);
  const restored = found.withoutStrut(readRecord(layout, found));
  if (restored !== found) save(restored);
  return restored !== found;
}

/**
 * If the record is lost, an empty object or file may not be restored exactly, and all of strut's rules count as added:
 * a prompt too many does less harm than a permission left behind.
 */
function readRecord({ settingsRecord }: InstallLayout, { hasStrutHooks }: ClaudeSettings): OriginalSettingsShape {
  const stored = tryReadJson(settingsRecord);
  if (stored?.version === RECORD_VERSION) return { empty: {}, ...stored.before };
  return { empty: {}, rules: hasStrutHooks ? [...PERMISSION_RULES] : [] };
}

function isReadOnly(file: string): boolean {
  try {
    if (statOf(file)) accessSync(file, constants.W_OK);
    return false;
  } catch {
    return true;
  }
}

function save({ file, text }: ClaudeSettings): void {
  const target = resolveRealPath(file);
  // An atomic write replaces the file, so it would succeed even where the user has made it read-only.
  if (isReadOnly(target))
    throw new Refused(`${target} is read-only. Next: make it writable, then run this command again`);
  if (text === null) rmSync(target);
  else writeFileAtomic(target, text);
}
