import {
  closeSync,
  type Dirent,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  realpathSync,
  type Stats,
  statSync,
} from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { errorCode } from './errors.ts';

/** Error codes that mean "no such file". The last is Node's code for a name with a NUL in it. */
const ABSENT = new Set(['ENOENT', 'ENOTDIR', 'EISDIR', 'EINVAL', 'ENAMETOOLONG', 'ELOOP', 'ERR_INVALID_ARG_VALUE']);
const MAX_TEXT_BYTES = 64 << 20;
const MAX_LINK_HOPS = 40;

function unlessAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    // A file in a folder that the user cannot enter counts as missing. A file that is there but will not open is an error.
    const isInClosedFolder = errorCode(error) === 'EACCES' && (error as NodeJS.ErrnoException).syscall !== 'open';
    if (isInClosedFolder || ABSENT.has(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}

export const statOf = (path: string): Stats | undefined =>
  unlessAbsent(() => statSync(path, { throwIfNoEntry: false }));

const lstatOf = (path: string) => unlessAbsent(() => lstatSync(path, { throwIfNoEntry: false }));

/** Decodes UTF-8, dropping any byte-order mark. */
export const decodeUtf8 = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);

/** Reads up to `maxBytes`. Undefined for anything but a regular file, as reading a pipe or a device might never end. */
export function readText(path: string, maxBytes = MAX_TEXT_BYTES): string | undefined {
  const fd = statOf(path)?.isFile() ? unlessAbsent(() => openSync(path, 'r')) : undefined;
  if (fd === undefined) return undefined;
  try {
    const bytes = Buffer.allocUnsafe(Math.min(fstatSync(fd).size, maxBytes));
    return decodeUtf8(bytes.subarray(0, readSync(fd, bytes)));
  } finally {
    closeSync(fd);
  }
}

/** Runs `work` with a file descriptor, then closes it. A file that this creates is private to the user. */
export function withOpenFile<T>(path: string, flags: string | number, work: (fd: number) => T): T {
  const fd = openSync(path, flags, 0o600);
  try {
    return work(fd);
  } finally {
    closeSync(fd);
  }
}

/** Empty for a path that is missing or is not a folder. */
export const listDir = (dir: string): Dirent[] =>
  (statOf(dir) && unlessAbsent(() => readdirSync(dir, { withFileTypes: true }))) ?? [];

/** Where a write to `path` would land. Links are followed, dangling ones too, and the file need not exist. */
export function resolveRealPath(path: string, hops = 0): string {
  const entry = lstatOf(path); // checked first, as the calls below throw for a missing file, and throwing is slow
  const real = entry && unlessAbsent(() => realpathSync.native(path));
  if (real !== undefined || dirname(path) === path) return real ?? path;
  const parent = resolveRealPath(dirname(path), hops);
  const location = join(parent, basename(path));
  const target = isSymlink(location) && hops < MAX_LINK_HOPS ? unlessAbsent(() => readlinkSync(location)) : undefined;
  return target === undefined ? location : resolveRealPath(absoluteFrom(parent, target), hops + 1);
}

/** Unlike `resolve`, this keeps `..`: after a symlink, `..` means the parent of the link's target. */
export const absoluteFrom = (dir: string, path: string): string => (isAbsolute(path) ? path : dir + sep + path);

/** The path from `root` with forward slashes, as git and globs spell it. */
export const relativePosixPath = (root: string, path: string): string => relative(root, path).split(sep).join('/');

export function isWithin(dir: string, path: string): boolean {
  const route = relativePosixPath(dir, path);
  return route !== '..' && !route.startsWith('../') && !isAbsolute(route);
}

/** The path itself, then each folder above it. */
export function* ancestors(path: string): Generator<string> {
  for (let dir = path; ; dir = dirname(dir)) {
    yield dir;
    if (dirname(dir) === dir) return;
  }
}

export const isSymlink = (path: string): boolean => lstatOf(path)?.isSymbolicLink() ?? false;

/** True for a dangling link too. */
export const entryExists = (path: string): boolean => lstatOf(path) !== undefined;

/** A folder itself, not a link to one. */
export const isFolder = (path: string): boolean => lstatOf(path)?.isDirectory() ?? false;

/** Everything but folders beneath `dir`. Links are not followed. */
export function* walkFiles(dir: string): Generator<string> {
  for (const entry of listDir(dir)) {
    if (entry.isDirectory()) yield* walkFiles(join(dir, entry.name));
    else yield join(dir, entry.name);
  }
}
