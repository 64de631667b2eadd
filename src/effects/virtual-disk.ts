import { lstatSync, readlinkSync, type Stats } from 'node:fs';
import { basename, dirname, join, parse, sep } from 'node:path';
import { ignoreError } from '../shared/errors.ts';
import { absoluteFrom, listDir, readText, resolveRealPath, statOf } from '../shared/files.ts';
import { getOrCompute } from '../shared/lazy.ts';
import type { Effect } from './effect.ts';

/** The text of a larger file counts as unknown. It is still scanned for secrets when it is committed. */
const MAX_TEXT_BYTES = 1 << 20;
const MAX_LINK_HOPS = 40;
/** How many folder entries one command line may look at. */
const MAX_LISTED = 20_000;
export const LARGE_FOLDERS = new Set(['.git', 'node_modules', '.venv', 'venv', 'target', 'vendor', 'dist', 'build']);
const SEPARATOR = sep === '/' ? '/' : /[\\/]/;

export interface DiskEntry {
  type: 'file' | 'folder' | 'link';
  /** Its path on the real disk. Absent for an entry that the command creates. */
  diskPath?: string;
  /** A new file's content where known, or a link's target. */
  text?: string;
  /** The children looked up so far. `undefined` marks one that is missing or deleted. */
  children?: Map<string, DiskEntry | undefined>;
}

/** Here and below, an error such as a denied permission means "nothing there": the shell could not change it either. */
function entryOnDisk(diskPath: string): DiskEntry | undefined {
  const found = ignoreError(() => lstatSync(diskPath, { throwIfNoEntry: false }));
  if (found?.isSymbolicLink()) return { type: 'link', diskPath, text: ignoreError(() => readlinkSync(diskPath)) };
  return found && { type: found.isDirectory() ? 'folder' : 'file', diskPath };
}

const childrenOf = (folder: DiskEntry) => (folder.children ??= new Map<string, DiskEntry | undefined>());

function childOf(folder: DiskEntry | undefined, name: string): DiskEntry | undefined {
  if (folder?.type !== 'folder') return undefined;
  const { diskPath } = folder;
  return getOrCompute(childrenOf(folder), name, () => (diskPath ? entryOnDisk(join(diskPath, name)) : undefined));
}

export function entryText(entry: DiskEntry | undefined): string | undefined {
  if (entry?.type !== 'file') return undefined;
  const { diskPath, text } = entry;
  if (!diskPath) return text;
  return (entryStats(entry)?.size ?? 0) <= MAX_TEXT_BYTES ? ignoreError(() => readText(diskPath)) : undefined;
}

export const entryStats = ({ diskPath }: DiskEntry): Stats | undefined =>
  diskPath ? ignoreError(() => statOf(diskPath)) : undefined;

/** The real disk, overlaid with a command's simulated changes so far. It never writes. Paths are absolute. */
export class VirtualDisk {
  readonly #roots = new Map<string, DiskEntry>();
  /** Results of `realPath`, cleared by every change. */
  readonly #realPaths = new Map<string, string>();
  readonly #casedPaths = new Map<string, string>();
  #listed = 0;
  #linksChanged = false;

  /** Folder listings were cut off at the limit, so effects may be missing. */
  get hitListingLimit(): boolean {
    return this.#listed > MAX_LISTED;
  }

  /** `path` with every link resolved, including links that the command creates. */
  realPath(path: string): string {
    const resolve = () => (this.#linksChanged ? this.#follow(path) : this.#withRealCase(this.#follow(path)));
    return getOrCompute(this.#realPaths, path, resolve);
  }

  /** On a case-insensitive file system, only the system knows the real case of an existing name. */
  #withRealCase(path: string): string {
    return getOrCompute(this.#casedPaths, path, () => {
      if (dirname(path) === path || entryOnDisk(path)) return ignoreError(() => resolveRealPath(path)) ?? path;
      return join(this.#withRealCase(dirname(path)), basename(path));
    });
  }

  /** Like `realPath`, but a link in the last segment is not followed, unless `/`, `/.` or `/..` comes after it. */
  realPathNoFollow(path: string): string {
    return /[\\/]\.{0,2}$/.test(path) ? this.realPath(path) : join(this.realPath(dirname(path)), basename(path));
  }

  /** What is at a path, links followed. */
  lookup(path: string): DiskEntry | undefined {
    return this.lookupNoFollow(this.#follow(path));
  }

  /** What is at a path, like `lstat`: a link in the last segment is not followed. */
  lstat(path: string): DiskEntry | undefined {
    return this.lookupNoFollow(this.realPathNoFollow(path));
  }

  /** What is at a path that `realPath` or `realPathNoFollow` has already resolved. */
  lookupNoFollow(path: string): DiskEntry | undefined {
    const { root } = parse(path);
    const top = getOrCompute(this.#roots, root, (): DiskEntry => ({ type: 'folder', diskPath: root }));
    return path.slice(root.length).split(SEPARATOR).filter(Boolean).reduce<DiskEntry | undefined>(childOf, top);
  }

  list(path: string): string[] {
    const folder = this.lookup(path);
    if (folder?.type !== 'folder' || this.hitListingLimit) return [];
    const { diskPath } = folder;
    const children = childrenOf(folder);
    for (const found of (diskPath && ignoreError(() => listDir(diskPath))) || []) {
      const child = join(diskPath ?? '', found.name);
      const type = found.isDirectory() ? 'folder' : 'file';
      if (children.has(found.name)) continue;
      children.set(found.name, found.isSymbolicLink() ? entryOnDisk(child) : { type, diskPath: child });
    }
    const names = [...children.keys()].filter((name) => children.get(name));
    this.#listed += names.length;
    return names.sort();
  }

  /** The files and links under a resolved path, or the path itself if it is not a folder. */
  *walkFiles(path: string): Generator<string> {
    if (this.lookupNoFollow(path)?.type !== 'folder') yield path;
    else for (const name of this.listLargeFoldersLast(path)) yield* this.walkFiles(join(path, name));
  }

  /** Large folders come last, so that a walk that hits the listing limit has seen the project's own files. */
  listLargeFoldersLast(path: string): string[] {
    return this.list(path).sort((a, b) => Number(LARGE_FOLDERS.has(a)) - Number(LARGE_FOLDERS.has(b)));
  }

  /** Sets or removes the entry at a resolved path, creating missing parent folders. */
  put(path: string, entry: DiskEntry | undefined): void {
    const parent = dirname(path);
    if (parent === path) return;
    this.#realPaths.clear();
    if (entry && this.lookupNoFollow(parent)?.type !== 'folder') this.put(parent, { type: 'folder' });
    const folder = this.lookupNoFollow(parent);
    this.#linksChanged ||= entry?.type === 'link' || childOf(folder, basename(path))?.type === 'link';
    if (folder?.type === 'folder') childrenOf(folder).set(basename(path), entry);
  }

  apply(effect: Effect): void {
    if (effect.kind === 'write') this.put(effect.path, { type: 'file', text: effect.content });
    if (effect.kind === 'delete') this.put(effect.path, undefined);
    if (effect.kind !== 'move') return;
    const moved = this.lookupNoFollow(effect.from) ?? { type: 'file' };
    this.put(effect.from, undefined);
    this.put(effect.path, moved);
  }

  #follow(path: string, count = { hops: 0 }): string {
    let { root: resolved } = parse(path);
    let entry = this.lookupNoFollow(resolved);
    for (const name of path.slice(resolved.length).split(SEPARATOR)) {
      if (!name || name === '.') continue;
      const next = name === '..' ? dirname(resolved) : resolved + (resolved.endsWith(sep) ? '' : sep) + name;
      entry = name === '..' ? this.lookupNoFollow(next) : childOf(entry, name);
      const target = entry?.type === 'link' && count.hops++ < MAX_LINK_HOPS ? entry.text : undefined;
      resolved = target ? this.#follow(absoluteFrom(resolved, target), count) : next;
      if (target) entry = this.lookupNoFollow(resolved);
    }
    return resolved;
  }
}
