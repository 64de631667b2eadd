import { Command } from 'commander';
import { version } from '../../../../package.json';
import type { AddCommand, CliContext } from '../command.ts';
import { addCompletionCommand } from '../completion.ts';
import { groupCommands } from './help-groups.ts';
import { configureHelpAndErrors } from './usage.ts';

/** Builds `strut` or `strut-workflow`, with what both have: the version, completion, help and usage errors. */
export function buildProgram(name: string, description: string, addCommands: AddCommand, cli: CliContext): Command {
  const program = new Command(name).description(description).version(version);
  addCommands(program, cli);
  addCompletionCommand(program, cli);
  configureHelpAndErrors(program, cli.workspace.caller.env, cli.terminal);
  if (name === 'strut') groupCommands(program);
  return program;
}
