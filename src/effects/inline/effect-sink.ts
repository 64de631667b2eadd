import { posix } from 'node:path';
import { glob } from '../glob.ts';
import { isKnown, type ProgramCall, UNKNOWN } from '../program-call.ts';
import { emitAppend, emitDelete, emitRead, emitWrite } from '../programs/file-effects.ts';
import { quotePattern } from '../shell-pattern.ts';
import type { CodeValue, OpenFile } from './values.ts';

export interface ScriptInvocation {
  /** The script's path, unless the code was given inline. */
  file?: string;
  args: string[];
}

const contentOf = (file?: OpenFile) => (file && /^$|[^\0\s]/.test(file.text) ? file.text : undefined);

/** What code does to the world. It is reported once all is read, when each open file's content is complete. */
export class EffectSink {
  /** From the folder that the program started in. */
  cwd = '.';
  readonly #deeds: (() => unknown)[] = [];

  constructor(
    readonly call: ProgramCall,
    readonly invocation: ScriptInvocation,
  ) {}

  get home(): string {
    return this.call.env.HOME ?? UNKNOWN;
  }

  /** A path as the shell would have to spell it. */
  withCwd(path: string): string {
    return this.cwd === '.' || !path || posix.isAbsolute(path) ? path : `${this.cwd}/${path}`;
  }

  /** Matches as the libraries do, where only `*`, `?` and `[…]` are special. */
  glob(pattern: string): CodeValue {
    if (!isKnown(pattern)) return UNKNOWN;
    const locate = (word: string) => this.call.locate(this.withCwd(word));
    return glob(pattern.replace(/[()|]/g, quotePattern), { disk: this.call.disk, locate });
  }

  read(path: string): undefined {
    this.#at(path, (word) => emitRead(this.call, word));
  }

  write(path: string, file?: OpenFile, append = false): undefined {
    this.#at(path, (word) => (append ? emitAppend : emitWrite)(this.call, word, contentOf(file)));
  }

  remove(path: string, recursive: boolean): void {
    this.#at(path, (word) => emitDelete(this.call, word, recursive));
  }

  moveOrCopy(how: 'move' | 'copy', from: string, to: string, into: boolean): void {
    const program = [...(how === 'move' ? ['mv'] : ['cp', '-R']), ...(into ? [] : ['-T'])];
    this.spawn([...program, '--', from, to], '.');
  }

  runScript(text: string, folder: string): undefined {
    this.#at(folder, (cwd) => this.call.runScript(text, { cwd }));
  }

  spawn(argv: string[], folder: string): void {
    this.#at(folder, (cwd) => this.call.spawn(argv, { cwd }));
  }

  async flush(): Promise<void> {
    for (const deed of this.#deeds) await deed();
  }

  #at(path: string, deed: (word: string) => unknown): void {
    const word = this.withCwd(path);
    this.#deeds.push(() => deed(word));
  }
}
