import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isInstalled } from './current-runtime.ts';
import { sha256 } from './hash.ts';
import { tryReadJson } from './json.ts';
import { runtimeRoot } from './runtime.ts';

/** A result that is slow to make from cold, kept in strut's folder while its input and the runtime are the same. */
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
    const kept = tryReadJson(this.#file);
    return kept?.digest === this.#digest ? kept.value : undefined;
  }

  /** Only an install keeps anything, and only what `mayCopy` lets it. */
  async write(value: T, mayCopy = async () => true): Promise<void> {
    try {
      if (!isInstalled(this.strutDir) || !(await mayCopy())) return;
      mkdirSync(join(this.strutDir, 'parsed'), { recursive: true });
      writeFileSync(this.#file, JSON.stringify({ digest: this.#digest, value }), { mode: 0o600 });
    } catch {
      // Then the next call makes it too.
    }
  }
}
