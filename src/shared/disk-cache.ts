import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isInstalled } from './current-runtime.ts';
import { sha256 } from './hash.ts';
import { tryReadJson } from './json.ts';
import { runtimeRoot } from './runtime.ts';

/** A policy or a module may hold a secret, which must not be copied into the cache. */
export const hasNoSecret = async (text = ''): Promise<boolean> =>
  !(await (await import('./secrets/scan.ts')).findSecrets(text)).length;

/** Caches a slow result in strut's folder. It is valid while its input and strut's own code stay the same. */
export class DiskCache<T> {
  readonly #file: string;
  readonly #digest: string;

  constructor(
    private readonly strutDir: string,
    name: string,
    input: string,
  ) {
    this.#file = join(strutDir, 'parsed', `${sha256(name)}.json`);
    this.#digest = sha256(`${runtimeRoot()}\n${input}`);
  }

  read(): T | undefined {
    const stored = tryReadJson(this.#file);
    return stored?.digest === this.#digest ? stored.value : undefined;
  }

  /** Does nothing unless strut is installed and `isSafeToStore` agrees. */
  async write(value: T, isSafeToStore = async () => true): Promise<void> {
    try {
      if (!isInstalled(this.strutDir) || !(await isSafeToStore())) return;
      mkdirSync(join(this.strutDir, 'parsed'), { recursive: true });
      writeFileSync(this.#file, JSON.stringify({ digest: this.#digest, value }), { mode: 0o600 });
    } catch {
      // The next call will compute the value again.
    }
  }
}
