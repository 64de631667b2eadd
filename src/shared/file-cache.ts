import { statOf } from './files.ts';

/** Registers the files that a value depends on, existing or not. Call it before reading them. `NO_CACHE` never iterates. */
export type WatchFiles = (paths: Iterable<string>) => void;

/** Keeps values between calls, each until one of the files that it depends on changes. */
export interface FileCache {
  readonly enabled: boolean;
  /** An undefined value is not cached. */
  get<T>(key: string, compute: (watch: WatchFiles) => Promise<T>): Promise<T>;
}

export const NO_CACHE: FileCache = { enabled: false, get: (_, compute) => compute(() => {}) };

const MAX_ENTRIES = 512;
/** File times have a limited resolution, so a file changed this recently could change again and look the same. */
const TIME_RESOLUTION_MS = { fine: 25, wholeSeconds: 2500 };

function stampOf(path: string): { stamp: string; reliableAfter: number } {
  const stats = statOf(path);
  if (!stats) return { stamp: '', reliableAfter: 0 };
  const { ino, size, mtimeMs, ctimeMs } = stats;
  return {
    stamp: `${ino} ${size} ${mtimeMs} ${ctimeMs}`,
    reliableAfter: ctimeMs + (ctimeMs % 1000 ? TIME_RESOLUTION_MS.fine : TIME_RESOLUTION_MS.wholeSeconds),
  };
}

export class MemoryFileCache implements FileCache {
  readonly enabled = true;
  /** The least recently used comes first. */
  readonly #entries = new Map<string, { value: unknown; stamps: [string, string][] }>();

  async get<T>(key: string, compute: (watch: WatchFiles) => Promise<T>): Promise<T> {
    const entry = this.#entries.get(key);
    this.#entries.delete(key);
    if (entry?.stamps.every(([path, stamp]) => stampOf(path).stamp === stamp)) {
      this.#entries.set(key, entry);
      return entry.value as T;
    }

    const started = Date.now();
    const stamps: [string, string][] = [];
    let isReliable = true;
    const value = await compute((paths) => {
      for (const path of paths) {
        const { stamp, reliableAfter } = stampOf(path);
        stamps.push([path, stamp]);
        isReliable &&= reliableAfter < started;
      }
    });
    if (isReliable && value !== undefined) this.#entries.set(key, { value, stamps });
    if (this.#entries.size > MAX_ENTRIES) this.#entries.delete(this.#entries.keys().next().value as string);
    return value;
  }
}
