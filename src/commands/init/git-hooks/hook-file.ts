// Adds strut to one git hook, or removes it, and keeps the existing hook working.
import { mkdirSync, readFileSync, readlinkSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { entryExists, isSymlink, listDir, statOf } from '../../../shared/files.ts';
import { writeFileAtomic } from '../../../shared/write-files.ts';
import type { InitChange } from '../plan.ts';
import {
  BACKUP_DIR_SUFFIX,
  type GitHook,
  hasStrutBlock,
  insertStrutBlock,
  isShellScript,
  removeStrutBlock,
  wrappedHookName,
  wrapperScript,
} from './script.ts';

export interface GitHookFile {
  file: string;
  hook: GitHook;
  /** husky runs it with `sh`, so it needs neither a shebang nor the executable bit. */
  isSourced?: boolean;
}

/** latin1 maps bytes to characters one to one, so a hook in any encoding is preserved. */
const BYTES = 'latin1';

export const readHookFile = (file: string): string => (statOf(file)?.isFile() ? readFileSync(file, BYTES) : '');

const isExecutable = (file: string) => process.platform === 'win32' || (statSync(file).mode & 0o100) !== 0;
const backupFolder = (file: string) => dirname(file) + BACKUP_DIR_SUFFIX;

const save = (file: string, text: string, mode?: number) => writeFileAtomic(file, Buffer.from(text, BYTES), mode);

/** Moves a hook to the backup folder, and links its neighbours there so that it still finds the files that it uses. */
function moveToBackup(file: string): void {
  const [dir, backup] = [dirname(file), join(backupFolder(file), basename(file))];
  mkdirSync(dirname(backup), { recursive: true });
  // An earlier backup exists if something has overwritten strut's wrapper since. Keep that one too.
  if (entryExists(backup)) renameSync(backup, `${backup}.${Date.now()}`);
  renameSync(file, backup);
  for (const { name } of listDir(dir).filter((entry) => !/^pre-(commit|push)(\.legacy)?$|\.sample$/.test(entry.name))) {
    const link = join(dirname(backup), name);
    if (!entryExists(link)) symlinkSync(join('..', basename(dir), name), link);
  }
}

/** Inserts strut's lines into a shell script. Any other hook is moved to a backup, which a wrapper script then runs. */
export function planHookInstall({ file, hook, isSourced }: GitHookFile): Pick<InitChange, 'action' | 'apply'> {
  const text = readHookFile(file);
  const writeWrapper = () => {
    if (entryExists(file)) moveToBackup(file);
    save(file, insertStrutBlock(wrapperScript(basename(file)), hook), 0o755);
  };
  if (!entryExists(file)) return { action: 'create', apply: writeWrapper };
  const runs = isSourced || (!isSymlink(file) && isExecutable(file));
  if (hasStrutBlock(text) && (runs || isSymlink(file)) && insertStrutBlock(text, hook) === text)
    return { action: 'keep', apply() {} };
  if (wrappedHookName(text)) return { action: 'extend', apply: () => save(file, insertStrutBlock(text, hook), 0o755) };
  if (runs && (isSourced || isShellScript(text)))
    return { action: 'extend', apply: () => save(file, insertStrutBlock(text, hook)) };
  return { action: 'extend', apply: writeWrapper };
}

/** The function that undoes `planHookInstall`, or undefined if strut's lines are not in the file. */
export function planHookRemoval(file: string): (() => void) | undefined {
  const text = readHookFile(file);
  if (!hasStrutBlock(text)) return undefined;
  const name = wrappedHookName(text);
  if (!name) return () => save(file, removeStrutBlock(text));
  return () => {
    const folder = backupFolder(file);
    if (entryExists(join(folder, name))) renameSync(join(folder, name), file);
    else rmSync(file);
    const isOwnLink = (entry: string) =>
      isSymlink(join(folder, entry)) &&
      readlinkSync(join(folder, entry)) === join('..', basename(dirname(file)), entry);
    if (listDir(folder).every((entry) => isOwnLink(entry.name))) rmSync(folder, { recursive: true, force: true });
  };
}
