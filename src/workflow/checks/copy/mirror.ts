// Copies a file or a folder, or brings an earlier copy up to date.
import { isUtf8 } from 'node:buffer';
import {
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  type Stats,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { sep } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { errorCode } from '../../../shared/errors.ts';

/** Paths are not rewritten in a larger file. The largest that needs rewriting is Yarn's package map. */
const MAX_REWRITTEN_BYTES = 32 << 20;
/** Files are copied synchronously, which is several times faster. This is how often the event loop gets to run. */
const YIELD_INTERVAL_MS = 50;

/** Each rule is given the original's path. */
export interface MirrorRules {
  skips?(path: string): boolean;
  /** The target of a symlink in the copy. Undefined replaces the link with a copy of the file that it points to. */
  link?(path: string, target: string): string | undefined;
  /** The function that rewrites a text file, if the file may contain paths. */
  rewriter?(path: string): ((text: string) => string) | undefined;
  signal?: AbortSignal;
}

/** For each copied file, a fingerprint that changes when it or its original is modified. */
export type FileStamps = Record<string, string>;

const entryAt = (path: string) => lstatSync(path, { throwIfNoEntry: false });
const remove = (path: string) => rmSync(path, { recursive: true, force: true });

/** Uses ctime rather than mtime, because no program can set it back. */
const stampOf = (...files: Stats[]): string =>
  files.map(({ ino, size, ctimeMs }) => `${ino} ${size} ${ctimeMs}`).join();

/** Makes a copy-on-write clone if it can, else a full copy. A hard link would share writes with the original. */
function copyFile(from: string, to: string, stats: Stats, rewrite?: (text: string) => string): void {
  const bytes = rewrite && stats.size <= MAX_REWRITTEN_BYTES ? readFileSync(from) : undefined;
  const text = bytes && isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;
  const rewritten = text && rewrite?.(text);
  if (rewritten && rewritten !== text) {
    writeFileSync(to, rewritten, { mode: stats.mode, flag: 'wx' });
    return;
  }
  copyFileSync(from, to, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
  // Python's cached bytecode is valid only while its source file keeps its mtime.
  utimesSync(to, stats.atimeMs / 1000, stats.mtimeMs / 1000);
}

/** Makes `to` the same as `from`, whatever was there. Given the last call's stamps, it copies only what differs. */
export async function mirror(
  from: string,
  to: string,
  rules: MirrorRules = {},
  previousStamps: FileStamps = {},
): Promise<FileStamps> {
  const stamps: FileStamps = {};
  const pending = [{ subpath: '', mayExist: true }];

  function visitFolder(subpath: string, existing: Stats | undefined): void {
    const names = new Set(readdirSync(from + subpath).filter((name) => !rules.skips?.(from + subpath + sep + name)));
    const mayExist = existing?.isDirectory() ?? false;
    if (mayExist) {
      for (const name of readdirSync(to + subpath)) if (!names.has(name)) remove(to + subpath + sep + name);
    } else {
      if (existing) remove(to + subpath);
      mkdirSync(to + subpath);
    }
    for (const name of names) pending.push({ subpath: subpath + sep + name, mayExist });
  }

  function visit(subpath: string, mayExist: boolean): void {
    const [source, copy] = [from + subpath, to + subpath];
    let stats = lstatSync(source);
    const existing = mayExist ? entryAt(copy) : undefined;
    if (stats.isDirectory()) return void visitFolder(subpath, existing);
    if (stats.isSymbolicLink()) {
      const target = rules.link ? rules.link(source, readlinkSync(source)) : readlinkSync(source);
      if (target !== undefined) {
        if (existing?.isSymbolicLink() && readlinkSync(copy) === target) return;
        if (existing) remove(copy);
        return void symlinkSync(target, copy);
      }
      stats = statSync(source);
    }
    const rewrite = rules.rewriter?.(source);
    const isCurrent = existing && !rewrite && previousStamps[subpath] === stampOf(stats, existing);
    if (existing && !isCurrent) remove(copy);
    if (!stats.isFile()) return; // a socket or a pipe
    if (!isCurrent) copyFile(source, copy, stats, rewrite);
    stamps[subpath] = stampOf(stats, isCurrent ? existing : lstatSync(copy));
  }

  let nextYield = Date.now() + YIELD_INTERVAL_MS;
  for (let next = pending.pop(); next; next = pending.pop()) {
    try {
      visit(next.subpath, next.mayExist);
    } catch (error) {
      // Skip a file that was just deleted or is unreadable. A check in the original could not use it either.
      if (!['ENOENT', 'EACCES'].includes(errorCode(error) ?? '')) throw error;
      remove(to + next.subpath);
    }
    if (Date.now() < nextYield) continue;
    await setImmediate();
    rules.signal?.throwIfAborted();
    nextYield = Date.now() + YIELD_INTERVAL_MS;
  }
  return stamps;
}

/** Creates a path's parent folders, replacing any file or symlink there, so that a write there stays inside `root`. */
export function forceParentDirs(root: string, path: string): void {
  let folder = root;
  for (const name of path.split('/').slice(0, -1)) {
    folder += sep + name;
    if (entryAt(folder)?.isDirectory()) continue;
    remove(folder);
    mkdirSync(folder);
  }
}
