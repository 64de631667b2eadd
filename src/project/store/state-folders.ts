import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../../shared/files.ts';
import { shortHash } from '../../shared/hash.ts';
import { tryReadJson } from '../../shared/json.ts';

/** These hold a folder for each project that has any such state. */
export const PROJECT_STATE_FOLDERS = ['grants', 'steps', 'outputs', 'earlier-runs', 'specs'] as const;

/** `key` is the path of a project's root, or of a repository's common git folder. */
export const projectStateFolder = (
  strutDir: string,
  kind: (typeof PROJECT_STATE_FOLDERS)[number],
  key: string,
): string => join(strutDir, kind, shortHash(key));

/** Creates strut's own folder: private, and ignored by git for those who keep `~/.claude` in a repository. */
export function ensureStrutDir(dir: string): void {
  const ignore = join(dir, '.gitignore');
  if (statOf(ignore)?.size) return;
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  chmodSync(dir, 0o700);
  writeFileSync(ignore, '*\n');
}

export const STATE_FORMAT = 1;

/** The text of a JSON state file: `fields`, after the number of the format. */
export const formatStateFile = (fields: object, indent?: number): string =>
  `${JSON.stringify({ format: STATE_FORMAT, ...fields }, null, indent)}\n`;

/** One field of a JSON state file. Undefined if the file is missing, damaged or from a newer strut. */
export function readStateFile<T>(path: string, field: string): T | undefined {
  const stored = tryReadJson(path);
  return stored?.format === STATE_FORMAT ? (stored[field] ?? undefined) : undefined;
}
