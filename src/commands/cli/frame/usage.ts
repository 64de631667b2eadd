// Help, and what a mistyped command line is told.

import type { Command } from 'commander';
import type { Env } from '../../../shared/caller.ts';
import { didYouMean } from '../../../shared/did-you-mean.ts';
import { BadInput } from '../../../shared/errors.ts';
import { terminalSafe } from '../../../shared/text.ts';
import type { Terminal } from '../command.ts';
import { styled, wantsColour } from './colour.ts';
import { flattenCommands, fullCommandName } from './command-tree.ts';
import { formatExamples } from './examples.ts';

/** Words that are near nothing in their spelling, yet plain in their meaning. */
const MEANT = new Map([
  ['version', 'strut --version'],
  ['-v', 'strut --version'],
  ['approve', 'strut approve'],
  ['reject', 'strut reject'],
  ['upgrade', 'strut install'],
  ['update', 'strut install'],
]);

const either = (lines: string[]): string =>
  lines.length ? ` Did you mean ${lines.map((line) => `\`${line}\``).join(' or ')}?` : '';

/** commander itself finds the near miss among a command's own subcommands and options. */
function nearMiss(message: string, command: Command): string {
  const [, value, choices] = /'([^']*)' is invalid.*Allowed choices are (.*)\.$/.exec(message) ?? [];
  if (value && choices) return didYouMean(value, choices.split(', '));

  const [, unknown] = /^error: unknown (?:command|option) '(.*)'/.exec(message) ?? [];
  if (!unknown) return '';
  const elsewhere = flattenCommands(command.parent ?? command).filter((other) => other.name() === unknown);
  const meant = MEANT.get(unknown);
  return either(meant ? [meant] : elsewhere.map(fullCommandName));
}

function usageError(message: string, command: Command, otherwise = ''): BadInput {
  const [, cause = '', own] = /^(.*?)\.?(?:\n\(Did you mean (?:one of )?(.*)\?\))?$/s.exec(message) ?? [];
  const suggestion = nearMiss(message, command) || either(own?.split(', ') ?? []) || otherwise;
  return new BadInput(`${terminalSafe(cause)}.${suggestion}\nSee \`${fullCommandName(command)} --help\`.`);
}

/** For `help` with a name that is none, commander would show the whole help and say nothing of the name. */
function refuseUnknownTopic(command: Command): string {
  const [verb, topic] = command.args;
  const names = command.commands.map((sub) => sub.name());
  if (verb !== 'help' || !topic || !names.length || [...names, 'help'].includes(topic)) return '';
  throw usageError(`error: unknown command '${topic}'`, command, didYouMean(topic, names));
}

function examplesText(command: Command): string {
  const lines = formatExamples(command).map((line) => `  ${line}`);
  return lines.length ? ['', styled('bold', 'Examples:'), ...lines].join('\n') : '';
}

/** Call it once every command is added. */
export function configureHelpAndErrors(program: Command, env: Env, terminal: Terminal): void {
  program.addHelpText('beforeAll', ({ command }) => refuseUnknownTopic(command));
  program.addHelpText('afterAll', ({ command }) => examplesText(command));
  for (const command of flattenCommands(program)) {
    command
      .configureHelp({
        styleTitle: (title) => styled('bold', title),
        subcommandTerm: (sub) => `${sub.name()} ${sub.usage().replace(/\[options\] ?/, '')}`.trim(),
      })
      .configureOutput({
        getOutHasColors: () => wantsColour(env, terminal.stdout),
        getErrHasColors: () => wantsColour(env, terminal.stderr),
        writeOut: (text) => terminal.stdout.write(text),
        writeErr: (text) => terminal.stderr.write(text),
        outputError: () => {},
      })
      .exitOverride((error) => {
        throw error.message.startsWith('error: ') ? usageError(error.message, command) : error;
      });
  }
}
