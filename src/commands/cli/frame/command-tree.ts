import type { Command } from 'commander';

/** A command and its subcommands, at every depth. */
export const flattenCommands = (command: Command): Command[] => [command, ...command.commands.flatMap(flattenCommands)];

/** As it is typed: `strut tasks claim`. */
export const fullCommandName = (command: Command): string =>
  command.parent ? `${fullCommandName(command.parent)} ${command.name()}` : command.name();

/** A name that is the same in both programs: `workflow start` for `strut-workflow start`, and empty for `strut`. */
export const commandKey = (command: Command): string => fullCommandName(command).replace(/^strut[- ]?/, '');
