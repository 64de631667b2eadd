import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { shellJoin } from '../../src/shared/text.ts';

export interface PullRequest {
  number: number;
  url: string;
  state: 'OPEN' | 'CLOSED' | 'MERGED';
  title: string;
  body: string;
  isDraft: boolean;
  isCrossRepository: boolean;
  headRepositoryOwner: { login: string };
  headRefName: string;
  baseRefName: string;
}

interface Forge {
  loggedIn: boolean;
  /** What every call fails with, if anything. */
  failure?: string;
  pulls: PullRequest[];
  /** The arguments of each call. */
  calls: string[][];
}

/** An executable `gh` in `dir`, which keeps its pull requests and its calls in a file. */
export class ScriptedGh {
  /** This process's PATH, with the scripted `gh` first. */
  readonly PATH: string;
  readonly #file: string;

  constructor(readonly dir: string) {
    this.PATH = `${dir}${delimiter}${process.env.PATH}`;
    this.#file = join(dir, 'gh.json');
    mkdirSync(dir, { recursive: true });
    const program = shellJoin(
      process.execPath,
      fileURLToPath(new URL('./gh-program.mjs', import.meta.url)),
      this.#file,
    );
    writeFileSync(join(dir, 'gh'), `#!/bin/sh\nexec ${program} "$@"\n`, { mode: 0o755 });
    writeFileSync(this.#file, JSON.stringify({ loggedIn: true, pulls: [], calls: [] } satisfies Forge));
  }

  get #forge(): Forge {
    return JSON.parse(readFileSync(this.#file, 'utf8'));
  }

  get pulls(): PullRequest[] {
    return this.#forge.pulls;
  }

  get calls(): string[][] {
    return this.#forge.calls;
  }

  set(change: Partial<Forge>): this {
    writeFileSync(this.#file, JSON.stringify({ ...this.#forge, ...change }));
    return this;
  }
}
