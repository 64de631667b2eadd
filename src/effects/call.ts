import type { Caller, Env } from '../base/caller.ts';
import type { Worktree } from '../repo/worktree.ts';
import type { Disk } from './disk.ts';
import type { Effect } from './effect.ts';

/** Stands, inside a word, for text that only running the command would reveal. No real word can hold a NUL. */
export const UNKNOWN = '\0';

export const isKnown = (word: string): boolean => !word.includes(UNKNOWN);

/** Where a tool call runs. */
export interface Setting extends Caller {
  worktreeAt(path: string): Worktree | undefined;
}

/** Text that is worked out only if something reads it. Undefined where it cannot be known; parts may be `UNKNOWN`. */
export type Stream = () => Promise<string | undefined>;

/** One run of a program, in any shell, with its words expanded. */
export interface Call extends Pick<Setting, 'worktreeAt'> {
  /** Without folders or `.exe`. */
  name: string;
  /** The program as it was named, then its arguments. */
  argv: string[];
  args: string[];
  /** Exported variables, and assignments before the command. */
  env: Env;
  stdin: Stream;
  /** The effects of the command line so far. */
  earlier: readonly Effect[];
  /** The files as the command line so far leaves them. */
  disk: Disk;
  /** The absolute path that a word names, links not yet followed. Undefined if the word or the folder is unknown. */
  locate(word: string): string | undefined;
  emit(...effects: Effect[]): void;
  /** What the program prints, for a pipe, a redirection or a substitution. */
  print(output: Stream): void;
  /** Says that the program may change files in ways that its effects do not show. */
  markOpaque(): void;
  /** Says that the program shows nothing of what is fed to it. */
  hideInput(): void;
  /** Runs another program on this one's behalf. */
  spawn(argv: string[], within?: { cwd?: string; env?: Env; stdin?: Stream }): Promise<void>;
  /** Runs text in a new bash, with `name` as `$0` and `args` as `$1` and on. */
  script(text: string, within?: { cwd?: string; name?: string; args?: string[] }): Promise<void>;
}

/** What a program does. One that is in no table is opaque. */
export type Program = (call: Call) => void | Promise<void>;
