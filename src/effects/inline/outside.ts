import { posix } from 'node:path';
import { type Call, isKnown, UNKNOWN } from '../call.ts';
import { glob } from '../glob.ts';
import { quotePattern } from '../pattern.ts';
import { appendFile, deleteFile, readFile, writeFile } from '../programs/files.ts';
import type { OpenFile, Value } from './values.ts';

export interface Source {
  /** The script's path, unless the code was given inline. */
  file?: string;
  args: string[];
}

const contentOf = (file?: OpenFile) => (file && /^$|[^\0\s]/.test(file.text) ? file.text : undefined);

/** What code does to the world. It is reported once all is read, when each open file's content is complete. */
export class Outside {
  /** From the folder that the program started in. */
  cwd = '.';
  readonly #deeds: (() => unknown)[] = [];

  constructor(
    readonly call: Call,
    readonly source: Source,
  ) {}

  get home(): string {
    return this.call.env.HOME ?? UNKNOWN;
  }

  /** A path as the shell would have to spell it. */
  placed(path: string): string {
    return this.cwd === '.' || !path || posix.isAbsolute(path) ? path : `${this.cwd}/${path}`;
  }

  /** Matches as the libraries do, where only `*`, `?` and `[…]` are special. */
  glob(pattern: string): Value {
    if (!isKnown(pattern)) return UNKNOWN;
    const locate = (word: string) => this.call.locate(this.placed(word));
    return glob(pattern.replace(/[()|]/g, quotePattern), { disk: this.call.disk, locate });
  }

  read(path: string): undefined {
    this.#at(path, (word) => readFile(this.call, word));
  }

  write(path: string, file?: OpenFile, append = false): undefined {
    this.#at(path, (word) => (append ? appendFile : writeFile)(this.call, word, contentOf(file)));
  }

  remove(path: string, recursive: boolean): void {
    this.#at(path, (word) => deleteFile(this.call, word, recursive));
  }

  transfer(how: 'move' | 'copy', from: string, to: string, into: boolean): void {
    const program = [...(how === 'move' ? ['mv'] : ['cp', '-R']), ...(into ? [] : ['-T'])];
    this.spawn([...program, '--', from, to], '.');
  }

  script(text: string, folder: string): undefined {
    this.#at(folder, (cwd) => this.call.script(text, { cwd }));
  }

  spawn(argv: string[], folder: string): void {
    this.#at(folder, (cwd) => this.call.spawn(argv, { cwd }));
  }

  async report(): Promise<void> {
    for (const deed of this.#deeds) await deed();
  }

  #at(path: string, deed: (word: string) => unknown): void {
    const word = this.placed(path);
    this.#deeds.push(() => deed(word));
  }
}
