// Help text, and the errors and suggestions for a mistyped command line.
import type { Command } from 'commander';
import type { Env } from '../../../shared/caller.ts';
import { didYouMean } from '../../../shared/did-you-mean.ts';
import { BadInput } from '../../../shared/errors.ts';
import { terminalSafe } from '../../../shared/text.ts';
import type { Terminal } from '../command.ts';
import { styled, wantsColour } from './colour.ts';
import { flattenCommands, fullCommandName } from './command-tree.ts';
import { formatExamples } from './examples.ts';

/** A mistyped command line. It is printed after `error:`. */
export class UsageError extends BadInput {}

/** What someone who types one of these words most likely wants. A spelling match would not find it. */
const LIKELY_INTENT = new Map([
  ['version', 'strut --version'],
  ['-v', 'strut --version'],
  ['approve', 'strut approve'],
  ['reject', 'strut reject'],
  ['upgrade', 'strut install'],
  ['update', 'strut install'],
]);

const suggest = (lines: string[]): string =>
  lines.length ? ` Did you mean ${lines.map((line) => `\`${line}\``).join(' or ')}?` : '';

/** Covers what commander does not: a misspelled choice, and a subcommand that was typed without its parent. */
function ownSuggestion(message: string, command: Command): string {
  const [, value, choices] = /'([^']*)' is invalid.*Allowed choices are (.*)\.$/.exec(message) ?? [];
  if (value && choices) return didYouMean(value, choices.split(', '));

  const [, unknown] = /^unknown (?:command|option) '(.*)'/.exec(message) ?? [];
  if (!unknown) return '';
  const elsewhere = flattenCommands(command.parent ?? command).filter((other) => other.name() === unknown);
  const intent = LIKELY_INTENT.get(unknown);
  return suggest(intent ? [intent] : elsewhere.map(fullCommandName));
}

function usageError(message: string, command: Command, fallback = ''): UsageError {
  const [, cause = '', similar] = /^(.*?)\.?(?:\n\(Did you mean (?:one of )?(.*)\?\))?$/s.exec(message) ?? [];
  const suggestion = ownSuggestion(message, command) || suggest(similar?.split(', ') ?? []) || fallback;
  return new UsageError(`${terminalSafe(cause)}.${suggestion}\nSee \`${fullCommandName(command)} --help\`.`);
}

/** Given `help` and an unknown command, commander would show the general help and not mention the mistake. */
function refuseUnknownTopic(command: Command): string {
  const [verb, topic] = command.args;
  const names = command.commands.map((sub) => sub.name());
  if (verb !== 'help' || !topic || !names.length || [...names, 'help'].includes(topic)) return '';
  throw usageError(`unknown command '${topic}'`, command, didYouMean(topic, names));
}

function examplesText(command: Command): string {
  const lines = formatExamples(command).map((line) => `  ${line}`);
  return lines.length ? ['', styled('bold', 'Examples:'), ...lines].join('\n') : '';
}

/** Sends commander's output to `terminal`, and makes it throw instead of exit. Call it once every command is added. */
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
        const [, message] = /^error: (.*)/s.exec(error.message) ?? [];
        throw message ? usageError(message, command) : error;
      });
  }
}
