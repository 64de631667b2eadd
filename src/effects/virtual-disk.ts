import { lstatSync, readlinkSync, type Stats } from 'node:fs';
import { basename, dirname, join, parse, sep } from 'node:path';
import { absoluteFrom, listDir, readText, resolveRealPath, statOf } from '../shared/files.ts';
import { getOrCompute } from '../shared/lazy.ts';
import type { Effect } from './effect.ts';

/** Larger files are data; their text is scanned when they are committed. */
const MAX_TEXT_BYTES = 1 << 20;
const MAX_LINK_HOPS = 40;
/** How many folder entries one command line may look at. */
const MAX_LISTED = 20_000;
export const LARGE_FOLDERS = new Set(['.git', 'node_modules', '.venv', 'venv', 'target', 'vendor', 'dist', 'build']);
const SEPARATOR = sep === '/' ? '/' : /[\\/]/;

export interface DiskEntry {
  type: 'file' | 'folder' | 'link';
  /** Where it is on the real disk. Absent for what the command line made. */
  origin?: string;
  /** A new file's content where known, or a link's target. */
  text?: string;
  children?: Map<string, DiskEntry | undefined>;
}

/** What the agent's shell may not look at holds nothing that it could change. */
function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

function entryOnDisk(origin: string): DiskEntry | undefined {
  const found = attempt(() => lstatSync(origin, { throwIfNoEntry: false }));
  if (found?.isSymbolicLink()) return { type: 'link', origin, text: attempt(() => readlinkSync(origin)) };
  return found && { type: found.isDirectory() ? 'folder' : 'file', origin };
}

function childOf(folder: DiskEntry | undefined, name: string): DiskEntry | undefined {
  if (folder?.type !== 'folder') return undefined;
  folder.children ??= new Map();
  return getOrCompute(folder.children, name, () =>
    folder.origin ? entryOnDisk(join(folder.origin, name)) : undefined,
  );
}

export function entryText(entry: DiskEntry | undefined): string | undefined {
  if (entry?.type !== 'file') return undefined;
  const { origin, text } = entry;
  if (!origin) return text;
  return (entryStats(entry)?.size ?? 0) <= MAX_TEXT_BYTES ? attempt(() => readText(origin)) : undefined;
}

export const entryStats = ({ origin }: DiskEntry): Stats | undefined =>
  origin ? attempt(() => statOf(origin)) : undefined;

/** The real disk, overlaid with what a command line has done so far. It changes nothing. Paths are absolute. */
export class VirtualDisk {
  readonly #roots = new Map<string, DiskEntry>();
  /** What `real` has given since the last change. */
  readonly #landings = new Map<string, string>();
  readonly #spellings = new Map<string, string>();
  #listed = 0;
  #relinked = false;

  /** Listings have been cut short, so effects may be missing. */
  get hitListingLimit(): boolean {
    return this.#listed > MAX_LISTED;
  }

  /** Where a write to `path` would land. */
  realPath(path: string): string {
    return getOrCompute(this.#landings, path, () => {
      const followed = this.#follow(path, { hops: 0 });
      return this.#relinked ? followed : this.#spelled(followed);
    });
  }

  /** Only the system knows how a name is spelled where case does not count. */
  #spelled(path: string): string {
    return getOrCompute(this.#spellings, path, () => {
      const isNew = dirname(path) !== path && !entryOnDisk(path);
      return isNew
        ? join(this.#spelled(dirname(path)), basename(path))
        : (attempt(() => resolveRealPath(path)) ?? path);
    });
  }

  /** As `real`, but a link in last place is itself meant, unless a slash or a dot follows it. */
  realPathNoFollow(path: string): string {
    return /[\\/]\.{0,2}$/.test(path) ? this.realPath(path) : join(this.realPath(dirname(path)), basename(path));
  }

  /** What is at a path, links followed. */
  lookup(path: string): DiskEntry | undefined {
    return this.lookupNoFollow(this.#follow(path, { hops: 0 }));
  }

  /** What is at a path that `real` or `place` gave. */
  lookupNoFollow(path: string): DiskEntry | undefined {
    const { root } = parse(path);
    const top = getOrCompute(this.#roots, root, (): DiskEntry => ({ type: 'folder', origin: root }));
    return path.slice(root.length).split(SEPARATOR).filter(Boolean).reduce<DiskEntry | undefined>(childOf, top);
  }

  list(path: string): string[] {
    const folder = this.lookup(path);
    if (folder?.type !== 'folder' || this.hitListingLimit) return [];
    const { origin } = folder;
    const children = folder.children ?? new Map();
    folder.children = children;
    for (const found of (origin && attempt(() => listDir(origin))) || []) {
      const child = join(origin ?? '', found.name);
      const type = found.isDirectory() ? 'folder' : 'file';
      getOrCompute(children, found.name, () => (found.isSymbolicLink() ? entryOnDisk(child) : { type, origin: child }));
    }
    const names = [...children.keys()].filter((name) => children.get(name));
    this.#listed += names.length;
    return names.sort();
  }

  /** Everything but folders beneath a real path, or the path itself if it is no folder. */
  *walkFiles(path: string): Generator<string> {
    if (this.lookupNoFollow(path)?.type !== 'folder') yield path;
    else for (const name of this.listLargeFoldersLast(path)) yield* this.walkFiles(join(path, name));
  }

  /** Vast folders come last, so that a walk which is cut short has seen the project's own files. */
  listLargeFoldersLast(path: string): string[] {
    return this.list(path).sort((a, b) => Number(LARGE_FOLDERS.has(a)) - Number(LARGE_FOLDERS.has(b)));
  }

  /** Sets or removes what is at a real path, making the folders above it. */
  put(path: string, entry: DiskEntry | undefined): void {
    const above = dirname(path);
    if (above === path) return;
    this.#landings.clear();
    if (entry && this.lookupNoFollow(above)?.type !== 'folder') this.put(above, { type: 'folder' });
    const folder = this.lookupNoFollow(above);
    this.#relinked ||= entry?.type === 'link' || childOf(folder, basename(path))?.type === 'link';
    if (folder?.type !== 'folder') return;
    folder.children ??= new Map();
    folder.children.set(basename(path), entry);
  }

  apply(effect: Effect): void {
    if (effect.kind === 'write') this.put(effect.path, { type: 'file', text: effect.content });
    if (effect.kind === 'delete') this.put(effect.path, undefined);
    if (effect.kind !== 'move') return;
    const moved = this.lookupNoFollow(effect.from) ?? { type: 'file' };
    this.put(effect.from, undefined);
    this.put(effect.path, moved);
  }

  #follow(path: string, count: { hops: number }): string {
    let { root: reached } = parse(path);
    let entry = this.lookupNoFollow(reached);
    for (const name of path.slice(reached.length).split(SEPARATOR)) {
      if (!name || name === '.') continue;
      const next = name === '..' ? dirname(reached) : reached + (reached.endsWith(sep) ? '' : sep) + name;
      entry = name === '..' ? this.lookupNoFollow(next) : childOf(entry, name);
      const target = entry?.type === 'link' && count.hops++ < MAX_LINK_HOPS ? entry.text : undefined;
      reached = target ? this.#follow(absoluteFrom(reached, target), count) : next;
      if (target) entry = this.lookupNoFollow(reached);
    }
    return reached;
  }
}
