// Adds strut to one hook, or takes it out, and leaves what was there working.
import { mkdirSync, readFileSync, readlinkSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { entryExists, isSymlink, listDir, statOf } from '../../../shared/files.ts';
import { writeFileAtomic } from '../../../shared/write-files.ts';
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
  /** A manager runs it with `sh`, whatever its mode and its first line. */
  isSourced?: boolean;
}

export interface GitHookChange {
  action: 'create' | 'extend' | 'keep';
  apply(): void;
}

/** Each byte stays as it is, in any encoding. */
const BYTES = 'latin1';

export const readHookFile = (file: string): string => (statOf(file)?.isFile() ? readFileSync(file, BYTES) : '');

const isExecutable = (file: string) => process.platform === 'win32' || (statSync(file).mode & 0o100) !== 0;
const keptFolder = (file: string) => dirname(file) + BACKUP_DIR_SUFFIX;

const save = (file: string, text: string, mode?: number) => writeFileAtomic(file, Buffer.from(text, BYTES), mode);

/** The moved hook finds the files that lay beside it through links. */
function setAside(file: string): void {
  const [dir, kept] = [dirname(file), join(keptFolder(file), basename(file))];
  mkdirSync(dirname(kept), { recursive: true });
  // One that was set aside before, and whose stand-in has been overwritten since.
  if (entryExists(kept)) renameSync(kept, `${kept}.${Date.now()}`);
  renameSync(file, kept);
  for (const { name } of listDir(dir).filter((entry) => !/^pre-(commit|push)(\.legacy)?$|\.sample$/.test(entry.name))) {
    const link = join(dirname(kept), name);
    if (!entryExists(link)) symlinkSync(join('..', basename(dir), name), link);
  }
}

export function planHookInstall({ file, hook, isSourced }: GitHookFile): GitHookChange {
  const text = readHookFile(file);
  const fresh = () => save(file, insertStrutBlock(wrapperScript(basename(file)), hook), 0o755);
  if (!entryExists(file)) return { action: 'create', apply: fresh };
  const runs = isSourced || (!isSymlink(file) && isExecutable(file));
  if (hasStrutBlock(text) && (runs || isSymlink(file)) && insertStrutBlock(text, hook) === text)
    return { action: 'keep', apply() {} };
  if (wrappedHookName(text)) return { action: 'extend', apply: () => save(file, insertStrutBlock(text, hook), 0o755) };
  if (runs && (isSourced || isShellScript(text)))
    return { action: 'extend', apply: () => save(file, insertStrutBlock(text, hook)) };
  return {
    action: 'extend',
    apply() {
      setAside(file);
      fresh();
    },
  };
}

/** Undefined where the file holds nothing of strut's. */
export function planHookRemoval(file: string): (() => void) | undefined {
  const text = readHookFile(file);
  if (!hasStrutBlock(text)) return undefined;
  const name = wrappedHookName(text);
  if (!name) return () => save(file, removeStrutBlock(text));
  return () => {
    const folder = keptFolder(file);
    if (entryExists(join(folder, name))) renameSync(join(folder, name), file);
    else rmSync(file);
    const isOwnLink = (entry: string) =>
      isSymlink(join(folder, entry)) &&
      readlinkSync(join(folder, entry)) === join('..', basename(dirname(file)), entry);
    if (listDir(folder).every((entry) => isOwnLink(entry.name))) rmSync(folder, { recursive: true, force: true });
  };
}
