import { Command } from 'commander';
import { version } from '../../../package.json';
import type { AddCommand, Cli } from '../command.ts';
import { addCompletion } from '../completion.ts';
import { groupCommands } from './groups.ts';
import { explainUsage } from './usage.ts';

/** One of the two programs, with what they share: the version, completion, help and usage errors. */
export function buildProgram(name: string, description: string, addCommands: AddCommand, cli: Cli): Command {
  const program = new Command(name).description(description).version(version);
  addCommands(program, cli);
  addCompletion(program, cli);
  explainUsage(program, cli.workspace.caller.env);
  if (name === 'strut') groupCommands(program);
  return program;
}
