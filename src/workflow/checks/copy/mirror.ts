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

/** A larger file is a program or data, and no script or list of paths. Yarn's map of packages is the largest of those. */
const MAX_REWRITTEN_BYTES = 32 << 20;
/** Files are copied synchronously, which is several times faster. Signals and timers get a turn this often. */
const TURN_MS = 50;

/** Each rule is given the original's path. */
export interface MirrorRules {
  skips?(path: string): boolean;
  /** What a link points at in the copy. Undefined puts the file that it leads to in its place. */
  link?(path: string, target: string): string | undefined;
  /** How to change a text file, if it may hold paths. */
  rewriter?(path: string): ((text: string) => string) | undefined;
  signal?: AbortSignal;
}

/** For each copied file, what tells whether it or its original has been touched since. */
export type FileStamps = Record<string, string>;

const entryAt = (path: string) => lstatSync(path, { throwIfNoEntry: false });
const remove = (path: string) => rmSync(path, { recursive: true, force: true });

/** No program can set a file's ctime back. */
const stampOf = (...files: Stats[]): string =>
  files.map(({ ino, size, ctimeMs }) => `${ino} ${size} ${ctimeMs}`).join();

/** A clone where the file system has them, else a real copy. A hard link would share writes with the original. */
function copyFile(from: string, to: string, stats: Stats, rewrite?: (text: string) => string): void {
  const bytes = rewrite && stats.size <= MAX_REWRITTEN_BYTES ? readFileSync(from) : undefined;
  const text = bytes && isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;
  const rewritten = text && rewrite?.(text);
  if (rewritten && rewritten !== text) {
    writeFileSync(to, rewritten, { mode: stats.mode, flag: 'wx' });
    return;
  }
  copyFileSync(from, to, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
  // Python's bytecode is valid only while its source keeps its time.
  utimesSync(to, stats.atimeMs / 1000, stats.mtimeMs / 1000);
}

/** Makes `to` the same as `from`, whatever was there. Given the stamps of the last time, it copies only what differs. */
export async function mirror(
  from: string,
  to: string,
  rules: MirrorRules = {},
  earlier: FileStamps = {},
): Promise<FileStamps> {
  const stamps: FileStamps = {};
  const pending = [{ route: '', mayExist: true }];

  function visitFolder(route: string, present: Stats | undefined): void {
    const names = new Set(readdirSync(from + route).filter((name) => !rules.skips?.(from + route + sep + name)));
    const mayExist = present?.isDirectory() ?? false;
    if (mayExist) {
      for (const name of readdirSync(to + route)) if (!names.has(name)) remove(to + route + sep + name);
    } else {
      if (present) remove(to + route);
      mkdirSync(to + route);
    }
    for (const name of names) pending.push({ route: route + sep + name, mayExist });
  }

  function visit(route: string, mayExist: boolean): void {
    const [source, copy] = [from + route, to + route];
    let stats = lstatSync(source);
    const present = mayExist ? entryAt(copy) : undefined;
    if (stats.isDirectory()) return void visitFolder(route, present);
    if (stats.isSymbolicLink()) {
      const target = rules.link ? rules.link(source, readlinkSync(source)) : readlinkSync(source);
      if (target !== undefined) {
        if (present?.isSymbolicLink() && readlinkSync(copy) === target) return;
        if (present) remove(copy);
        return void symlinkSync(target, copy);
      }
      stats = statSync(source);
    }
    const rewrite = rules.rewriter?.(source);
    const isCurrent = present && !rewrite && earlier[route] === stampOf(stats, present);
    if (present && !isCurrent) remove(copy);
    if (!stats.isFile()) return; // a socket or a pipe
    if (!isCurrent) copyFile(source, copy, stats, rewrite);
    stamps[route] = stampOf(stats, isCurrent ? present : lstatSync(copy));
  }

  let turnEnds = Date.now() + TURN_MS;
  for (let next = pending.pop(); next; next = pending.pop()) {
    try {
      visit(next.route, next.mayExist);
    } catch (error) {
      // A file that has just been deleted, or that the person cannot read, is of no use to a check in the original either.
      if (!['ENOENT', 'EACCES'].includes(errorCode(error) ?? '')) throw error;
      remove(to + next.route);
    }
    if (Date.now() < turnEnds) continue;
    await setImmediate();
    rules.signal?.throwIfAborted();
    turnEnds = Date.now() + TURN_MS;
  }
  return stamps;
}

/** Makes the folders above a path, in place of any file or link, so that a write there stays inside `root`. */
export function forceParentDirs(root: string, path: string): void {
  let folder = root;
  for (const name of path.split('/').slice(0, -1)) {
    folder += sep + name;
    if (entryAt(folder)?.isDirectory()) continue;
    remove(folder);
    mkdirSync(folder);
  }
}
