import type { Worktree } from '../project/repo/worktree.ts';
import type { Caller, Env } from '../shared/caller.ts';
import type { Effect } from './effect.ts';
import type { OptionSyntax, ParsedArgs } from './parse-args.ts';
import type { VirtualDisk } from './virtual-disk.ts';

/** Placeholder in a word for text that is known only at run time. It is NUL, which no real argument can contain. */
export const UNKNOWN = '\0';

export const isKnown = (word: string): boolean => !word.includes(UNKNOWN);

/** Where a tool call runs. */
export interface CallEnvironment extends Caller {
  worktreeAt(path: string): Worktree | undefined;
}

/** Text that is computed only if something reads it. Undefined if unknown; it may also contain `UNKNOWN`. */
export type LazyText = () => Promise<string | undefined>;

/** One run of a program, in any shell, with its words expanded. */
export interface ProgramCall extends Pick<CallEnvironment, 'worktreeAt'> {
  /** Without folders or `.exe`. */
  name: string;
  /** The program as typed, then its arguments. */
  argv: string[];
  args: string[];
  /** Parses `args` into options and operands. */
  options(syntax?: OptionSyntax): ParsedArgs;
  /** Exported variables, and assignments before the command. */
  env: Env;
  stdin: LazyText;
  /** The effects of the command line so far. */
  earlierEffects: readonly Effect[];
  /** The file system as the earlier commands of the line would leave it. */
  disk: VirtualDisk;
  /** The absolute path that a word names, links not yet followed. Undefined if the word or the folder is unknown. */
  locate(word: string): string | undefined;
  emit(...effects: Effect[]): void;
  /** Records the program's output, for a pipe, a redirection or a command substitution. */
  print(output: LazyText): void;
  /** Records that the program may change files in ways that its effects do not show. */
  markOpaque(): void;
  /** Records that the program does not print its standard input, so files piped into it are not shown to the agent. */
  hideInput(): void;
  /** Simulates a program that this one starts. */
  spawn(argv: string[], within?: { cwd?: string; env?: Env; stdin?: LazyText }): Promise<void>;
  /** Simulates a script in a new bash, with `name` as `$0` and `args` as the positional parameters. */
  runScript(text: string, within?: { cwd?: string; name?: string; args?: string[] }): Promise<void>;
}

/** Reports what one program would do. A program without a handler is opaque. */
export type ProgramHandler = (call: ProgramCall) => void | Promise<void>;
