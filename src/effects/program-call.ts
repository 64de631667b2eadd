import type { Worktree } from '../project/repo/worktree.ts';
import type { Caller, Env } from '../shared/caller.ts';
import type { Effect } from './effect.ts';
import type { VirtualDisk } from './virtual-disk.ts';

/** Stands, inside a word, for text that only running the command would reveal. No real word can hold a NUL. */
export const UNKNOWN = '\0';

export const isKnown = (word: string): boolean => !word.includes(UNKNOWN);

/** Where a tool call runs. */
export interface CallEnvironment extends Caller {
  worktreeAt(path: string): Worktree | undefined;
}

/** Text that is worked out only if something reads it. Undefined where it cannot be known; parts may be `UNKNOWN`. */
export type LazyText = () => Promise<string | undefined>;

/** One run of a program, in any shell, with its words expanded. */
export interface ProgramCall extends Pick<CallEnvironment, 'worktreeAt'> {
  /** Without folders or `.exe`. */
  name: string;
  /** The program as it was named, then its arguments. */
  argv: string[];
  args: string[];
  /** Exported variables, and assignments before the command. */
  env: Env;
  stdin: LazyText;
  /** The effects of the command line so far. */
  earlierEffects: readonly Effect[];
  /** The files as the command line so far leaves them. */
  disk: VirtualDisk;
  /** The absolute path that a word names, links not yet followed. Undefined if the word or the folder is unknown. */
  locate(word: string): string | undefined;
  emit(...effects: Effect[]): void;
  /** What the program prints, for a pipe, a redirection or a substitution. */
  print(output: LazyText): void;
  /** Says that the program may change files in ways that its effects do not show. */
  markOpaque(): void;
  /** Says that the program shows nothing of what is fed to it. */
  hideInput(): void;
  /** Runs another program on this one's behalf. */
  spawn(argv: string[], within?: { cwd?: string; env?: Env; stdin?: LazyText }): Promise<void>;
  /** Runs text in a new bash, with `name` as `$0` and `args` as `$1` and on. */
  runScript(text: string, within?: { cwd?: string; name?: string; args?: string[] }): Promise<void>;
}

/** What a program does. One that is in no table is opaque. */
export type ProgramHandler = (call: ProgramCall) => void | Promise<void>;
