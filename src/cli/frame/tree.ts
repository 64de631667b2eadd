import type { Command } from 'commander';

/** A command and all that are under it. */
export const commandsUnder = (command: Command): Command[] => [command, ...command.commands.flatMap(commandsUnder)];

/** As it is typed: `strut tasks claim`. */
export const fullName = (command: Command): string =>
  command.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();

/** The same for both programs: `strut-workflow start` is `workflow start`, and `strut` itself is empty. */
export const keyOf = (command: Command): string => fullName(command).replace(/^strut[- ]?/, '');
