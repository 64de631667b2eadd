import { posix } from 'node:path';
import { emitAppend, emitDelete, emitRead, emitWrite } from '../file-effects.ts';
import { glob } from '../glob.ts';
import { isKnown, type ProgramCall, UNKNOWN } from '../program-call.ts';
import { quotePattern } from '../shell-pattern.ts';
import type { CodeValue, OpenFile } from './values.ts';

export interface ScriptInvocation {
  /** The script's path, unless the code was given inline. */
  file?: string;
  args: string[];
}

/** A file's content, unless its only known parts are whitespace. */
const contentOf = (file?: OpenFile) => (file && /^$|[^\0\s]/.test(file.text) ? file.text : undefined);

/** Queues the effects of code until `flush`, when all that it writes to each open file is known. */
export class EffectSink {
  /** The working folder, relative to the one that the program started in. */
  cwd = '.';
  readonly #queue: (() => unknown)[] = [];

  constructor(
    readonly call: ProgramCall,
    readonly invocation: ScriptInvocation,
  ) {}

  /** Makes a path relative to the folder that the program started in. */
  withCwd(path: string): string {
    return this.cwd === '.' || !path || posix.isAbsolute(path) ? path : `${this.cwd}/${path}`;
  }

  /** Expands a glob as libraries do: only `*`, `?` and `[…]` are special. */
  glob(pattern: string): CodeValue {
    if (!isKnown(pattern)) return UNKNOWN;
    const locate = (word: string) => this.call.locate(this.withCwd(word));
    return glob(pattern.replace(/[()|]/g, quotePattern), { disk: this.call.disk, locate });
  }

  read(path: string): undefined {
    this.#enqueue(path, (word) => emitRead(this.call, word));
  }

  write(path: string, file?: OpenFile, append = false): undefined {
    this.#enqueue(path, (word) => (append ? emitAppend : emitWrite)(this.call, word, contentOf(file)));
  }

  remove(path: string, recursive: boolean): void {
    this.#enqueue(path, (word) => emitDelete(this.call, word, recursive));
  }

  runScript(text: string, folder: string): undefined {
    this.#enqueue(folder, (cwd) => this.call.runScript(text, { cwd }));
  }

  spawn(argv: string[], folder: string): void {
    this.#enqueue(folder, (cwd) => this.call.spawn(argv, { cwd }));
  }

  async flush(): Promise<void> {
    for (const emit of this.#queue) await emit();
  }

  #enqueue(path: string, emit: (word: string) => unknown): void {
    const word = this.withCwd(path);
    this.#queue.push(() => emit(word));
  }
}
