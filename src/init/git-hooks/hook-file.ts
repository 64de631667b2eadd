// Adds strut to one hook, or takes it out, and leaves what was there working.
import { mkdirSync, readFileSync, readlinkSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { replaceFile } from '../../base/disk.ts';
import { isLink, isTaken, listDir, statOf } from '../../base/files.ts';
import {
  type GitHook,
  hasBlock,
  isShellScript,
  KEPT_SUFFIX,
  keptBy,
  standIn,
  withBlock,
  withoutBlock,
} from './script.ts';

export interface Slot {
  file: string;
  hook: GitHook;
  /** A manager runs it with `sh`, whatever its mode and its first line. */
  isSourced?: boolean;
}

export interface HookChange {
  action: 'create' | 'extend' | 'keep';
  apply(): void;
}

/** Each byte stays as it is, in any encoding. */
const BYTES = 'latin1';

export const hookText = (file: string): string => (statOf(file)?.isFile() ? readFileSync(file, BYTES) : '');

const isExecutable = (file: string) => process.platform === 'win32' || (statSync(file).mode & 0o100) !== 0;
const keptFolder = (file: string) => dirname(file) + KEPT_SUFFIX;

const save = (file: string, text: string, mode?: number) => replaceFile(file, Buffer.from(text, BYTES), mode);

/** The moved hook finds the files that lay beside it through links. */
function setAside(file: string): void {
  const [dir, kept] = [dirname(file), join(keptFolder(file), basename(file))];
  mkdirSync(dirname(kept), { recursive: true });
  // One that was set aside before, and whose stand-in has been overwritten since.
  if (isTaken(kept)) renameSync(kept, `${kept}.${Date.now()}`);
  renameSync(file, kept);
  for (const { name } of listDir(dir).filter((entry) => !/^pre-(commit|push)(\.legacy)?$|\.sample$/.test(entry.name))) {
    const link = join(dirname(kept), name);
    if (!isTaken(link)) symlinkSync(join('..', basename(dir), name), link);
  }
}

export function addTo({ file, hook, isSourced }: Slot): HookChange {
  const text = hookText(file);
  const fresh = () => save(file, withBlock(standIn(basename(file)), hook), 0o755);
  if (!isTaken(file)) return { action: 'create', apply: fresh };
  const runs = isSourced || (!isLink(file) && isExecutable(file));
  if (hasBlock(text) && (runs || isLink(file)) && withBlock(text, hook) === text) return { action: 'keep', apply() {} };
  if (keptBy(text)) return { action: 'extend', apply: () => save(file, withBlock(text, hook), 0o755) };
  if (runs && (isSourced || isShellScript(text)))
    return { action: 'extend', apply: () => save(file, withBlock(text, hook)) };
  return {
    action: 'extend',
    apply() {
      setAside(file);
      fresh();
    },
  };
}

/** Undefined where the file holds nothing of strut's. */
export function removalFrom(file: string): (() => void) | undefined {
  const text = hookText(file);
  if (!hasBlock(text)) return undefined;
  const name = keptBy(text);
  if (!name) return () => save(file, withoutBlock(text));
  return () => {
    const folder = keptFolder(file);
    if (isTaken(join(folder, name))) renameSync(join(folder, name), file);
    else rmSync(file);
    const isOwnLink = (entry: string) =>
      isLink(join(folder, entry)) && readlinkSync(join(folder, entry)) === join('..', basename(dirname(file)), entry);
    if (listDir(folder).every((entry) => isOwnLink(entry.name))) rmSync(folder, { recursive: true, force: true });
  };
}
