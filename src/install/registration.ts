// Keeps settings.json and the record of how to restore it.
import { isUtf8 } from 'node:buffer';
import { accessSync, constants, readFileSync, rmSync } from 'node:fs';
import { replaceFile } from '../base/disk.ts';
import { BadInput, Refused } from '../base/errors.ts';
import { realLocation, statOf } from '../base/files.ts';
import { jsonIn } from '../base/json.ts';
import { type Before, Settings } from '../client/settings.ts';
import type { Layout } from './layout.ts';

const RECORD_VERSION = 1;

export function readSettings({ settings: file }: Pick<Layout, 'settings'>): Settings {
  const stat = statOf(file);
  if (!stat) return new Settings(file, null);
  if (!stat.isFile()) throw new BadInput(`${file} is not a file. Next: move it away, then run this command again`);
  const bytes = readFileSync(file);
  if (isUtf8(bytes)) return new Settings(file, bytes.toString());
  throw new BadInput(`${file} is not UTF-8. Nothing was changed. Next: save it as UTF-8, then run this command again`);
}

export function register(layout: Layout): void {
  const found = readSettings(layout);
  if (!found.wrongEvents(layout.hookPaths).length) return;
  const { settings, before } = found.withoutHooks(readRecord(layout)).withHooks(layout.hookPaths);
  replaceFile(layout.record, `${JSON.stringify({ version: RECORD_VERSION, before })}\n`);
  save(settings);
}

/** Whether there was anything to remove. */
export function unregister(layout: Layout): boolean {
  const found = readSettings(layout);
  const restored = found.withoutHooks(readRecord(layout));
  if (restored !== found) save(restored);
  return restored !== found;
}

/** Without a record the entries still go; only an empty object or file may not come back as it was. */
function readRecord({ record }: Layout): Before {
  const stored = jsonIn(record);
  return { empty: {}, ...(stored?.version === RECORD_VERSION && stored.before) };
}

function save({ file, text }: Settings): void {
  const target = realLocation(file);
  try {
    // Replacing a file needs no right to write to it, and would override the person's choice.
    if (statOf(target)) accessSync(target, constants.W_OK);
  } catch {
    throw new Refused(`${target} is read-only. Next: make it writable, then run this command again`);
  }
  if (text === null) rmSync(target);
  else replaceFile(target, text);
}
