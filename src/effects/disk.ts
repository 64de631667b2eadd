import { lstatSync, readlinkSync, type Stats } from 'node:fs';
import { basename, dirname, join, parse, sep } from 'node:path';
import { absoluteFrom, listDir, readText, realLocation, statOf } from '../base/files.ts';
import { remember } from '../base/lazy.ts';
import type { Effect } from './effect.ts';

/** Larger files are data; their text is scanned when they are committed. */
const MAX_TEXT_BYTES = 1 << 20;
const MAX_LINK_HOPS = 40;
/** How many folder entries one command line may look at. */
const MAX_LISTED = 20_000;
export const VAST = new Set(['.git', 'node_modules', '.venv', 'venv', 'target', 'vendor', 'dist', 'build']);
const SEPARATOR = sep === '/' ? '/' : /[\\/]/;

export interface Entry {
  type: 'file' | 'folder' | 'link';
  /** Where it is on the real disk. Absent for what the command line made. */
  origin?: string;
  /** A new file's content where known, or a link's target. */
  text?: string;
  children?: Map<string, Entry | undefined>;
}

/** What the agent's shell may not look at holds nothing that it could change. */
function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

function entryOnDisk(origin: string): Entry | undefined {
  const found = attempt(() => lstatSync(origin, { throwIfNoEntry: false }));
  if (found?.isSymbolicLink()) return { type: 'link', origin, text: attempt(() => readlinkSync(origin)) };
  return found && { type: found.isDirectory() ? 'folder' : 'file', origin };
}

function childOf(folder: Entry | undefined, name: string): Entry | undefined {
  if (folder?.type !== 'folder') return undefined;
  folder.children ??= new Map();
  return remember(folder.children, name, () => (folder.origin ? entryOnDisk(join(folder.origin, name)) : undefined));
}

export function textOf(entry: Entry | undefined): string | undefined {
  if (entry?.type !== 'file') return undefined;
  const { origin, text } = entry;
  if (!origin) return text;
  return (statsOf(entry)?.size ?? 0) <= MAX_TEXT_BYTES ? attempt(() => readText(origin)) : undefined;
}

export const statsOf = ({ origin }: Entry): Stats | undefined => (origin ? attempt(() => statOf(origin)) : undefined);

/** The real disk, overlaid with what a command line has done so far. It changes nothing. Paths are absolute. */
export class Disk {
  readonly #roots = new Map<string, Entry>();
  /** What `real` has given since the last change. */
  readonly #landings = new Map<string, string>();
  readonly #spellings = new Map<string, string>();
  #listed = 0;
  #relinked = false;

  /** Listings have been cut short, so effects may be missing. */
  get isExhausted(): boolean {
    return this.#listed > MAX_LISTED;
  }

  /** Where a write to `path` would land. */
  real(path: string): string {
    return remember(this.#landings, path, () => {
      const followed = this.#follow(path, { hops: 0 });
      return this.#relinked ? followed : this.#spelled(followed);
    });
  }

  /** Only the system knows how a name is spelled where case does not count. */
  #spelled(path: string): string {
    return remember(this.#spellings, path, () => {
      const isNew = dirname(path) !== path && !entryOnDisk(path);
      return isNew ? join(this.#spelled(dirname(path)), basename(path)) : (attempt(() => realLocation(path)) ?? path);
    });
  }

  /** As `real`, but a link in last place is itself meant, unless a slash or a dot follows it. */
  place(path: string): string {
    return /[\\/]\.{0,2}$/.test(path) ? this.real(path) : join(this.real(dirname(path)), basename(path));
  }

  /** What is at a path, links followed. */
  at(path: string): Entry | undefined {
    return this.entry(this.#follow(path, { hops: 0 }));
  }

  /** What is at a path that `real` or `place` gave. */
  entry(path: string): Entry | undefined {
    const { root } = parse(path);
    const top = remember(this.#roots, root, (): Entry => ({ type: 'folder', origin: root }));
    return path.slice(root.length).split(SEPARATOR).filter(Boolean).reduce<Entry | undefined>(childOf, top);
  }

  list(path: string): string[] {
    const folder = this.at(path);
    if (folder?.type !== 'folder' || this.isExhausted) return [];
    const { origin } = folder;
    const children = folder.children ?? new Map();
    folder.children = children;
    for (const found of (origin && attempt(() => listDir(origin))) || []) {
      const child = join(origin ?? '', found.name);
      const type = found.isDirectory() ? 'folder' : 'file';
      remember(children, found.name, () => (found.isSymbolicLink() ? entryOnDisk(child) : { type, origin: child }));
    }
    const names = [...children.keys()].filter((name) => children.get(name));
    this.#listed += names.length;
    return names.sort();
  }

  /** Everything but folders beneath a real path, or the path itself if it is no folder. */
  *files(path: string): Generator<string> {
    if (this.entry(path)?.type !== 'folder') yield path;
    else for (const name of this.listForWalk(path)) yield* this.files(join(path, name));
  }

  /** Vast folders come last, so that a walk which is cut short has seen the project's own files. */
  listForWalk(path: string): string[] {
    return this.list(path).sort((a, b) => Number(VAST.has(a)) - Number(VAST.has(b)));
  }

  /** Sets or removes what is at a real path, making the folders above it. */
  put(path: string, entry: Entry | undefined): void {
    const above = dirname(path);
    if (above === path) return;
    this.#landings.clear();
    if (entry && this.entry(above)?.type !== 'folder') this.put(above, { type: 'folder' });
    const folder = this.entry(above);
    this.#relinked ||= entry?.type === 'link' || childOf(folder, basename(path))?.type === 'link';
    if (folder?.type !== 'folder') return;
    folder.children ??= new Map();
    folder.children.set(basename(path), entry);
  }

  apply(effect: Effect): void {
    if (effect.kind === 'write') this.put(effect.path, { type: 'file', text: effect.content });
    if (effect.kind === 'delete') this.put(effect.path, undefined);
    if (effect.kind !== 'move') return;
    const moved = this.entry(effect.from) ?? { type: 'file' };
    this.put(effect.from, undefined);
    this.put(effect.path, moved);
  }

  #follow(path: string, count: { hops: number }): string {
    let { root: reached } = parse(path);
    let entry = this.entry(reached);
    for (const name of path.slice(reached.length).split(SEPARATOR)) {
      if (!name || name === '.') continue;
      const next = name === '..' ? dirname(reached) : reached + (reached.endsWith(sep) ? '' : sep) + name;
      entry = name === '..' ? this.entry(next) : childOf(entry, name);
      const target = entry?.type === 'link' && count.hops++ < MAX_LINK_HOPS ? entry.text : undefined;
      reached = target ? this.#follow(absoluteFrom(reached, target), count) : next;
      if (target) entry = this.entry(reached);
    }
    return reached;
  }
}
