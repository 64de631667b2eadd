import type { Command } from 'commander';
import type { Workspace } from '../../project/workspace.ts';
import type { Paint } from './frame/colour.ts';

export interface OutputStream {
  write(text: string): unknown;
  isTTY?: boolean;
}

/** The command line's input, output and signals: those of the process, or a test's fake. */
export interface Terminal {
  stdout: OutputStream;
  stderr: OutputStream;
  readInput(): Promise<string>;
  /** The same input, line by line as it arrives. */
  inputLines(): AsyncIterable<string>;
  /** From this call on, Ctrl-C aborts the signal instead of ending the process. */
  catchInterrupt(): AbortSignal;
}

/** What a command has to work with. A command ends with a status other than 0 by throwing, or through `exitWith`. */
export interface CliContext {
  workspace: Workspace;
  terminal: Terminal;
  /** Prints a line without colour, whether or not `--json` was given. */
  print(text: string): void;
  /** Prints `data` as JSON if the command was given `--json`, and otherwise as the text that `render` makes of it. */
  report<Data>(data: Data, render: (data: Data, paint: Paint) => string): void;
  exitWith(code: 1 | 2): void;
}

/** Each command's file exports one of these, which `load-commands.ts` lists. */
export type AddCommand = (program: Command, cli: CliContext) => void;

/** Adds a subcommand that takes `--json`. `usage` is its name, followed by any arguments. */
export const jsonCommand = (parent: Command, usage: string, description: string): Command =>
  parent.command(usage).description(description).option('--json', 'print JSON');
