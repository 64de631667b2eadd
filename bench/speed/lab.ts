import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createTempFolder } from '../../src/shared/temp-folder.ts';
import type { Repo } from '../../tests/support/repo.ts';
import { worlds } from '../../tests/support/worlds.ts';

/** The folders and processes of one group, all gone when it closes. */
export class Lab {
  readonly #root = createTempFolder('bench');
  readonly #endings: (() => unknown)[] = [];

  constructor(
    private readonly quick: boolean,
    readonly signal: AbortSignal,
  ) {}

  size<Size>(full: Size, quick: Size): Size {
    return this.quick ? quick : full;
  }

  dir(): string {
    return mkdtempSync(join(this.#root, 'dir-'));
  }

  /** By default one that meets every gate. */
  project(build: (dir: string) => Repo = worlds.ready): Repo {
    return build(join(this.dir(), 'shop'));
  }

  /** A live process, to own claims as a client does. */
  clientPid(): string {
    const child = spawn('sleep', ['3600'], { stdio: 'ignore' });
    this.atClose(() => child.kill());
    return String(child.pid);
  }

  atClose(ending: () => unknown): void {
    this.#endings.push(ending);
  }

  async close(): Promise<void> {
    await Promise.all(this.#endings.map((ending) => ending()));
    rmSync(this.#root, { recursive: true, force: true, maxRetries: 3 });
  }
}
