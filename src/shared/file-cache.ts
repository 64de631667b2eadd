import { statOf } from './files.ts';

/** Names files that a fact comes from, present or not. Call it before reading them. A cold call never iterates. */
export type WatchFiles = (paths: Iterable<string>) => void;

/** Holds facts between calls, each only while the files that it came from are as they were. */
export interface FileCache {
  readonly enabled: boolean;
  /** An undefined fact is not kept. */
  get<T>(key: string, compute: (watch: WatchFiles) => Promise<T>): Promise<T>;
}

export const NO_CACHE: FileCache = { enabled: false, get: (_, compute) => compute(() => {}) };

const MAX_ENTRIES = 512;
/** File times move in ticks, so a file changed this lately could change again and look the same. */
const TICK_MS = { fine: 25, wholeSeconds: 2500 };

function look(path: string): { stamp: string; settledAt: number } {
  const stats = statOf(path);
  if (!stats) return { stamp: '', settledAt: 0 };
  const { ino, size, mtimeMs, ctimeMs } = stats;
  return {
    stamp: `${ino} ${size} ${mtimeMs} ${ctimeMs}`,
    settledAt: ctimeMs + (ctimeMs % 1000 ? TICK_MS.fine : TICK_MS.wholeSeconds),
  };
}

export class MemoryFileCache implements FileCache {
  readonly enabled = true;
  /** The least recently used comes first. */
  readonly #entries = new Map<string, { fact: unknown; stamps: [string, string][] }>();

  async get<T>(key: string, compute: (watch: WatchFiles) => Promise<T>): Promise<T> {
    const entry = this.#entries.get(key);
    this.#entries.delete(key);
    if (entry?.stamps.every(([path, stamp]) => look(path).stamp === stamp)) {
      this.#entries.set(key, entry);
      return entry.fact as T;
    }

    const started = Date.now();
    const stamps: [string, string][] = [];
    let isSettled = true;
    const fact = await compute((paths) => {
      for (const path of paths) {
        const { stamp, settledAt } = look(path);
        stamps.push([path, stamp]);
        isSettled &&= settledAt < started;
      }
    });
    if (isSettled && fact !== undefined) this.#entries.set(key, { fact, stamps });
    if (this.#entries.size > MAX_ENTRIES) this.#entries.delete(this.#entries.keys().next().value as string);
    return fact;
  }
}
