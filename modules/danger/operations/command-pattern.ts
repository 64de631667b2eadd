// Matches a command against the patterns of the tables. A pattern is a list of regular expressions, separated by spaces:
//
//   docker|podman  volume  rm|prune   the program, then its first operands in order, in any case
//   ...                               any number of operands
//   -v|--volumes                      an option, anywhere; `--name=value` also matches `--name value`
//   +base                             any argument, or a variable as `NAME=value`
//   !--sql                            no such option, argument or variable
//   <yes                              its standard input
//   ^--scan                           an argument of the program before it, as in a pipe
import { getOrCompute } from '../../../src/shared/lazy.ts';
import type { Command } from './command.ts';

/** Any other option may take the next word as its value, which a pattern's operands may then skip. */
const WITHOUT_VALUE =
  /=|^--$|^--?(no-.*|quiet|silent|yes|force|debug|verbose|raw|tls|json|auto-approve|compact-warnings)$/;
/** The word after these is never an operand: `kubectl delete -n project pod web` deletes no project. */
const WITH_VALUE = /^(-n|--namespace|--context|--profile|--project-name)$/;
const CHANGES_NOTHING =
  /^(--?help|-\?|--dry[-_]?run(=(client|server|true))?|--dryRun|--what-if|-WhatIf|--preview-only|--pretend|--generate-cli-skeleton)$/;

const whole = (source: string, flags = '') => new RegExp(`^(?:${source})$`, `s${flags}`);

function anyMatches(source: string, words: string[] = []): boolean {
  const pattern = whole(source);
  return words.some((word) => pattern.test(word));
}

/** Every way to write each argument: `-fv` is also `-f` and `-v`, and `-X DELETE` is also `-X=DELETE`. */
function spellingsOf({ args, env }: Command): string[] {
  const spellings = args.flatMap((arg, at) => {
    if (!arg.startsWith('-')) return arg;
    if (arg.includes('=')) return /=(false|0|none)$/.test(arg) ? arg : [arg, arg.slice(0, arg.indexOf('='))];
    const letters = /^-[a-zA-Z]{2,4}$/.test(arg) ? [...arg.slice(1)].map((letter) => `-${letter}`) : [];
    return [arg, `${arg}=${args[at + 1] ?? ''}`, `${arg.slice(0, 2)}=${arg.slice(2)}`, ...letters];
  });
  return [...spellings, ...Object.entries(env).map(([name, value]) => `${name}=${value}`)];
}

function hasOperands(args: string[], wanted: string[], from = 0): boolean {
  const skipsAny = wanted[0] === '...';
  const [first, ...rest] = wanted.slice(skipsAny ? 1 : 0);
  if (first === undefined) return true;
  const pattern = whole(first, 'i');
  for (let at = from; at < args.length; at++) {
    const [before = '', arg = ''] = [args[at - 1], args[at]];
    if (arg.startsWith('-') || WITH_VALUE.test(before)) continue;
    const mayBeValue = before.startsWith('-') && !WITHOUT_VALUE.test(before);
    if (!(skipsAny && mayBeValue) && pattern.test(arg) && hasOperands(args, rest, at + 1)) return true;
    if (!skipsAny && !mayBeValue) return false;
  }
  return false;
}

/** It asks for help or a dry run. `-h` before a value names a host. */
export function changesNothing({ name, args }: Command): boolean {
  if (args[0] === 'help' || (name === 'aws' && args.at(-1) === 'help')) return true;
  if (args.at(-1) === '-h' || args.at(-1) === '--version' || (name === 'rclone' && args.includes('-n'))) return true;
  return args.some((arg) => CHANGES_NOTHING.test(arg));
}

/** Patterns, each with the value that it stands for. */
export class CommandPatterns<T> {
  readonly #byProgram = new Map<string, { terms: string[]; value: T }[]>();
  readonly #anyProgram: RegExp;

  /** Each text has one pattern on each line. */
  constructor(entries: [text: string | undefined, value: T][]) {
    for (const [text, value] of entries) {
      for (const line of text?.split('\n') ?? []) {
        const [program = '', ...terms] = line.trim().split(' ');
        getOrCompute(this.#byProgram, program, () => []).push({ terms, value });
      }
    }
    this.#anyProgram = whole([...this.#byProgram.keys()].join('|'));
  }

  hasProgram(name: string): boolean {
    return this.#anyProgram.test(name);
  }

  /** The values of the patterns that match. */
  async match(command: Command): Promise<T[]> {
    if (!this.hasProgram(command.name)) return [];
    const patterns = [...this.#byProgram].flatMap(([program, all]) => (whole(program).test(command.name) ? all : []));
    const spellings = spellingsOf(command);
    const has = (source: string) => anyMatches(source, spellings);
    const values = new Set<T>();
    for (const { terms, value } of patterns) {
      const marked = (mark: string) => terms.filter((term) => term.startsWith(mark)).map((term) => term.slice(1));
      const operands = terms.filter((term) => !/^[-+!<^]/.test(term));
      if (!hasOperands(command.args, operands)) continue;
      const needed = [...terms.filter((term) => term.startsWith('-')), ...marked('+')];
      if (!needed.every(has) || marked('!').some(has)) continue;
      if (!marked('^').every((source) => anyMatches(source, command.previous))) continue;
      const [input] = marked('<');
      if (!input || whole(input, 'i').test(await command.input())) values.add(value);
    }
    return [...values];
  }
}
