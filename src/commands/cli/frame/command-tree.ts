import type { Command } from 'commander';

/** A command and all that are under it. */
export const flattenCommands = (command: Command): Command[] => [command, ...command.commands.flatMap(flattenCommands)];

/** As it is typed: `strut tasks claim`. */
export const fullCommandName = (command: Command): string =>
  command.parent ? `${fullCommandName(command.parent)} ${command.name()}` : command.name();

/** The same for both programs: `strut-workflow start` is `workflow start`, and `strut` itself is empty. */
export const commandKey = (command: Command): string => fullCommandName(command).replace(/^strut[- ]?/, '');
