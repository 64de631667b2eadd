import type { Command } from 'commander';
import type { Workspace } from '../../project/workspace.ts';

export interface OutputStream {
  write(text: string): unknown;
  isTTY?: boolean;
}

/** The command line's way to the outside: that of the process, or a test's stand-in. */
export interface Terminal {
  stdout: OutputStream;
  stderr: OutputStream;
  readInput(): Promise<string>;
  /** From this call on, Ctrl-C aborts the signal instead of ending the process. */
  catchInterrupt(): AbortSignal;
}

/** What a command has to work with. A command ends with a status other than 0 by throwing, or through `exitWith`. */
export interface CliContext {
  workspace: Workspace;
  terminal: Terminal;
  print(text: string): void;
  /** Prints `data` as JSON where `--json` was given, else its rendering for people. */
  report<Data>(options: { json?: boolean }, data: Data, render: (data: Data) => string): void;
  exitWith(code: 1 | 2): void;
}

/** Each file in this folder adds one command to the program. */
export type AddCommand = (program: Command, cli: CliContext) => void;
