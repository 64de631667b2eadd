import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createTempFolder } from '../../src/shared/temp-folder.ts';
import type { Repo } from '../../tests/support/repo.ts';
import { worlds } from '../../tests/support/worlds.ts';

/** The scratch folders and processes of one group of benchmarks. `close` removes them all. */
export class BenchContext {
  readonly #root = createTempFolder('bench');
  readonly #cleanups: (() => unknown)[] = [];

  constructor(
    private readonly quick: boolean,
    readonly signal: AbortSignal,
  ) {}

  /** Picks the size of a benchmark: `quick` under `--quick`, and otherwise `full`. */
  size<Size>(full: Size, quick: Size): Size {
    return this.quick ? quick : full;
  }

  dir(): string {
    return mkdtempSync(join(this.#root, 'dir-'));
  }

  /** A new project, by default one that passes every gate. */
  project(build: (dir: string) => Repo = worlds.ready): Repo {
    return build(join(this.dir(), 'shop'));
  }

  /** A live process, to own claims as a client does. */
  clientPid(): string {
    const child = spawn('sleep', ['3600'], { stdio: 'ignore' });
    this.onClose(() => child.kill());
    return String(child.pid);
  }

  onClose(cleanup: () => unknown): void {
    this.#cleanups.push(cleanup);
  }

  async close(): Promise<void> {
    await Promise.all(this.#cleanups.map((cleanup) => cleanup()));
    rmSync(this.#root, { recursive: true, force: true, maxRetries: 3 });
  }
}
