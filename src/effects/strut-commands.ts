// Recognises strut's own command lines, and the human-only commands among them.
import type { Effect, RunEffect } from './effect.ts';

const HUMAN_ONLY_COMMANDS = [
  'approve',
  'reject',
  'accept',
  'no-test',
  'waive',
  'off',
  'on',
  'trust',
  'uninstall',
  'session',
  'workflow reset',
];

const PROGRAM = /(?:^|[\\/])strut(-workflow)?(?:@[\w.^~-]+|\.(?:[cm]?[jt]s|cmd|exe|ps1))?$/i;
const HELP = ['-h', '--help', '-V', '--version'];
/** After one of these, `--help` may be a value rather than an option. */
const WITH_VALUE = ['--reason', '--note', '--to', '--for', '--set', '--'];

/** The arguments, if `argv` runs strut by any path. `strut-workflow` counts as `strut workflow`. */
export function strutArguments([program = '', ...args]: readonly string[]): string[] | undefined {
  const match = PROGRAM.exec(program);
  if (!match) return undefined;
  const words = args[0] === '--' ? args.slice(1) : args;
  return match[1] ? ['workflow', ...words] : words;
}

export const asksForHelp = (args: readonly string[]): boolean =>
  args.some((arg, at) => HELP.includes(arg) && !args.slice(0, at).some((before) => WITH_VALUE.includes(before)));

export interface StrutCall {
  run: RunEffect;
  /** The words after the command that are no options, and not its reason. */
  operands: string[];
  reason: string;
}

/** The runs of strut that give a command, such as `spec use`, or any command. One that asks for help gives none. */
export function strutCallsIn(effects: readonly Effect[], command?: string): StrutCall[] {
  const name = command?.split(' ') ?? [];
  return effects.flatMap((run) => {
    const args = run.kind === 'run' && strutArguments(run.argv);
    if (!args || asksForHelp(args)) return [];
    const [words, reason]: [string[], string[]] = [[], []];
    let [into, hasOptions] = [words, true];
    for (const word of args) {
      if (!hasOptions || !word.startsWith('-') || (into === reason && !reason.length)) {
        into.push(word);
        continue;
      }
      if (word.startsWith('--reason=')) reason.push(word.slice('--reason='.length));
      // Before the command, `--reason` is no option of any, and must not hide the command.
      [into, hasOptions] = [word === '--reason' && words.length ? reason : words, word !== '--'];
    }
    if (!name.every((word, at) => words[at] === word)) return [];
    return { run, operands: words.slice(name.length), reason: reason.join(' ') };
  });
}

/** Whether `&&` makes an effect depend on the success of an earlier run of strut. `all` are the whole call's effects. */
export function needsSuccessOf(run: RunEffect, effect: Effect, all: readonly Effect[]): boolean {
  if (!run.dependents) return false;
  const distance = all.indexOf(effect) - all.indexOf(run);
  return distance > 0 && distance <= run.dependents;
}

/** The human-only command, such as `off`, that these arguments of `strut` would run. */
export function matchHumanOnlyCommand(args: readonly string[]): string | undefined {
  const operands = args.filter((arg) => !arg.startsWith('-'));
  const answer = operands[0] === 'loop' && args.find((arg) => /^--(approve|reject)(=|$)/.test(arg));
  if (answer) return `loop ${answer.replace(/=.*/s, '')}`;
  if (operands[0] === 'init' && args.includes('--remove-git-hooks')) return 'init --remove-git-hooks';
  if (operands[0] === 'prune' && !args.includes('--dry-run')) return 'prune';
  return HUMAN_ONLY_COMMANDS.find((command) => command.split(' ').every((word, at) => operands[at] === word));
}

const COMMAND_IN_TEXT = `\\bstrut(?:\\.[jt]s)?[-\\s'"\`,[\\]]+(${HUMAN_ONLY_COMMANDS.join('|').replaceAll(' ', `[\\s'",[\\]]+`)})(?![\\w-]|\\s+(?:-h|--help)\\b)`;

/** Searches text that strut cannot parse, such as a script, for a human-only command right after the pattern `lead`. */
export function createHumanOnlyCommandFinder(lead = ''): (text: string) => string | undefined {
  const pattern = new RegExp(lead + COMMAND_IN_TEXT, 'im');
  return (text) => pattern.exec(text)?.[1]?.replace(/[^\w-]+/, ' ');
}
